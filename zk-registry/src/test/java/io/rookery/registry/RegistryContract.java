package io.rookery.registry;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rookery.registry.WriteOutcome.Status;
import io.rookery.registry.Znode.Owner;
import io.rookery.runtime.Stages;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** What every {@link Registry} must do, so that a test on the fake says something about the real one. */
public abstract class RegistryContract {
    /** A new client of this test's own, empty tree. */
    protected abstract Registry connect();

    protected abstract <T> T resultOf(CompletionStage<T> stage);

    protected abstract void expireSession(Registry registry) throws Exception;

    private WriteOutcome write(Registry registry, ZnodeOperation... operations) {
        return resultOf(registry.write(List.of(operations)));
    }

    private Znode read(Registry registry, String path) {
        return resultOf(registry.read(path)).orElseThrow();
    }

    @Test
    void readsWhatWasWritten() {
        Registry registry = connect();
        write(
                registry,
                ZnodeOperation.create("/a", "größe"),
                ZnodeOperation.create("/a/y", ""),
                ZnodeOperation.create("/a/x", ""));

        assertThat(read(registry, "/a").text()).isEqualTo("größe");
        assertThat(read(registry, "/a").owner()).isEqualTo(Owner.NONE);
        assertThat(read(registry, "/a/x").text()).isEmpty();
        assertThat(resultOf(registry.children("/a"))).containsExactly("x", "y");
        assertThat(resultOf(registry.read("/absent"))).isEmpty();
        assertThat(resultOf(registry.children("/absent"))).isEmpty();
    }

    @Test
    void readsManyNodesInOrderWithGapsForAbsentOnes() {
        Registry registry = connect();
        write(registry, ZnodeOperation.create("/1", "one"), ZnodeOperation.create("/1100", "many"));

        var nodes = resultOf(registry.readAll(
                IntStream.range(0, 1200).mapToObj(index -> "/" + index).toList()));

        assertThat(nodes).hasSize(1200).filteredOn(Optional::isPresent).hasSize(2);
        assertThat(nodes.get(1)).contains(read(registry, "/1"));
        assertThat(nodes.get(1100)).contains(read(registry, "/1100"));
        assertThat(resultOf(registry.readAll(List.of()))).isEmpty();
    }

    @Test
    void versionsCountChangesAndOneWriteHasOneZxid() {
        Registry registry = connect();
        write(registry, ZnodeOperation.create("/a", "0"));

        WriteOutcome outcome = write(registry, ZnodeOperation.create("/b", ""), ZnodeOperation.set("/a", "1", 0));

        assertThat(outcome.versions()).containsExactly(0, 1);
        assertThat(read(registry, "/a").modifiedZxid())
                .isEqualTo(read(registry, "/b").createdZxid())
                .isGreaterThan(read(registry, "/a").createdZxid());
    }

    @Test
    void refusedWriteNamesItsOperationAndChangesNothing() {
        Registry registry = connect();
        write(registry, ZnodeOperation.create("/a", "kept"), ZnodeOperation.create("/a/b", ""));
        ZnodeOperation first = ZnodeOperation.set("/a", "lost", 0);

        assertThat(write(registry, first, ZnodeOperation.create("/a", "")))
                .isEqualTo(WriteOutcome.refused(Status.NODE_EXISTS, 1));
        assertThat(write(registry, first, ZnodeOperation.create("/x/y", "")))
                .isEqualTo(WriteOutcome.refused(Status.NO_NODE, 1));
        assertThat(write(registry, first, ZnodeOperation.delete("/a", 1)))
                .isEqualTo(WriteOutcome.refused(Status.NOT_EMPTY, 1));
        assertThat(write(registry, ZnodeOperation.check("/a", 7), first))
                .isEqualTo(WriteOutcome.refused(Status.BAD_VERSION, 0));
        assertThat(read(registry, "/a").text()).isEqualTo("kept");
    }

    @Test
    void sequentialNodesSortInOrderOfCreation() {
        Registry registry = connect();
        write(registry, ZnodeOperation.create("/q", ""));
        write(registry, ZnodeOperation.createSequential("/q/n_", "first"));
        write(registry, ZnodeOperation.createSequential("/q/n_", "second"));

        assertThat(resultOf(registry.children("/q")))
                .allMatch(name -> name.matches("n_\\d{10}"))
                .map(name -> read(registry, "/q/" + name).text())
                .containsExactly("first", "second");
    }

    @Test
    void watchesRunOnceAndEqualOnesCountAsOne() {
        Registry registry = connect();
        var changes = new AtomicInteger();
        Runnable watch = changes::incrementAndGet;

        resultOf(registry.read("/a", watch));
        resultOf(registry.read("/a", watch));
        write(registry, ZnodeOperation.create("/a", ""));
        write(registry, ZnodeOperation.set("/a", "unwatched", 0));
        assertThat(changes).hasValue(1);

        resultOf(registry.children("/a", watch));
        write(registry, ZnodeOperation.set("/a", "not a child", 1));
        assertThat(changes).hasValue(1);
        write(registry, ZnodeOperation.create("/a/b", ""));
        assertThat(changes).hasValue(2);

        resultOf(registry.read("/a/b", watch));
        write(registry, ZnodeOperation.delete("/a/b", 0));
        assertThat(changes).hasValue(3);
    }

    @Test
    void aTreeWatchReportsEveryChangeBelowItsTop() {
        Registry registry = connect();
        List<String> changed = new CopyOnWriteArrayList<>();
        resultOf(registry.watchTree("/a", changed::add));

        write(registry, ZnodeOperation.create("/a", ""), ZnodeOperation.create("/ab", ""));
        write(registry, ZnodeOperation.create("/a/b", ""));
        write(registry, ZnodeOperation.set("/a/b", "new", 0));
        write(registry, ZnodeOperation.delete("/a/b", 1));

        assertThat(changed).containsExactly("/a", "/a/b", "/a/b", "/a/b");
    }

    @Test
    void aNodeTellsWhenItsChildrenLastChanged() {
        Registry registry = connect();
        write(
                registry,
                ZnodeOperation.create("/a", ""),
                ZnodeOperation.create("/a/b", ""),
                ZnodeOperation.create("/a/c", ""));

        write(registry, ZnodeOperation.delete("/a/b", 0), ZnodeOperation.create("/marker", ""));

        assertThat(read(registry, "/a").childCount()).isEqualTo(1);
        assertThat(read(registry, "/a").childrenZxid())
                .isEqualTo(read(registry, "/marker").createdZxid());
    }

    @Test
    void requestsWaitUntilTheConnectionHasPassedItsCheck() {
        Registry registry = connect();
        write(registry, ZnodeOperation.create("/a", ""));
        var asked = new CompletableFuture<ConnectionCheck.Reader>();
        var verdict = new CompletableFuture<Void>();
        registry.checkConnections(reader -> {
            asked.complete(reader);
            return verdict;
        });

        var held = registry.write(List.of(ZnodeOperation.delete("/a", 0)));

        assertThat(resultOf(resultOf(asked).read("/a"))).isPresent();
        assertThat(registry.isConnected()).isFalse();
        verdict.complete(null);
        assertThat(resultOf(held).isApplied()).isTrue();
    }

    @Test
    void pipelinedWritesApplyInOrder() {
        Registry registry = connect();
        write(registry, ZnodeOperation.create("/a", ""));

        var writes = IntStream.range(0, 200)
                .mapToObj(version -> registry.write(List.of(ZnodeOperation.set("/a", "", version))))
                .toList();

        assertThat(resultOf(Stages.all(writes))).allMatch(WriteOutcome::isApplied);
    }

    @Test
    void ephemeralNodeGoesWithItsClient() {
        Registry owner = connect();
        Registry other = connect();
        write(owner, ZnodeOperation.createEphemeral("/e", ""));
        var gone = new CompletableFuture<Void>();

        assertThat(read(owner, "/e").owner()).isEqualTo(Owner.THIS_SESSION);
        assertThat(resultOf(other.read("/e", () -> gone.complete(null)))
                        .orElseThrow()
                        .owner())
                .isEqualTo(Owner.OTHER_SESSION);
        owner.close();

        resultOf(gone);
        assertThatThrownBy(() -> resultOf(owner.read("/e"))).hasCauseInstanceOf(RegistryClosedException.class);
    }

    @Test
    void expiryIsAnnouncedAndAStandingWatchOutlivesIt() throws Exception {
        Registry registry = connect();
        write(registry, ZnodeOperation.createEphemeral("/e", ""));
        var expired = new CompletableFuture<Void>();
        var seen = new CompletableFuture<String>();
        registry.onSessionExpired(() -> expired.complete(null));
        resultOf(new StandingWatch(
                        registry,
                        watch -> registry.read("/later", watch)
                                .thenAccept(node -> node.ifPresent(found -> seen.complete(found.text()))))
                .start());

        expireSession(registry);
        resultOf(expired);

        assertThat(resultOf(registry.read("/e")).filter(node -> node.owner() != Owner.EARLIER_SESSION))
                .isEmpty();
        write(connect(), ZnodeOperation.create("/later", "news"));
        assertThat(resultOf(seen)).isEqualTo("news");
    }

    @Test
    void oversizedWriteFailsInsteadOfBeingRetriedForEver() {
        Registry registry = connect();

        assertThatThrownBy(() -> write(registry, ZnodeOperation.create("/big", "x".repeat(1 << 20))))
                .hasMessageContaining("limit");
        assertThat(write(registry, ZnodeOperation.create("/big", "x".repeat(Registry.MAX_WRITE_BYTES - 100)))
                        .isApplied())
                .isTrue();
    }
}
