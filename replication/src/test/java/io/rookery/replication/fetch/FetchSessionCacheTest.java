package io.rookery.replication.fetch;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rookery.protocol.ApiException;
import io.rookery.protocol.Principal;
import io.rookery.protocol.message.FetchRequest;
import io.rookery.runtime.Environment;
import io.rookery.runtime.RateLimit;
import io.rookery.runtime.Simulation;
import io.rookery.runtime.SixteenThreads;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class FetchSessionCacheTest {
    private final Simulation simulation = new Simulation(1);
    private final FetchSessionCache sessions = new FetchSessionCache(
            FetchLimits.builder()
                    .maxResponseBytes(10)
                    .maxSessions(20)
                    .rackAware(false)
                    .build(),
            new RateLimit(simulation),
            new Environment(simulation, simulation.newScheduler(), simulation.random()));

    @Test
    void onlyThePrincipalThatOpenedASessionMayUseOrCloseIt() {
        FetchSession session = sessions.open(by("ann")).orElseThrow();

        assertThatThrownBy(() -> sessions.resume(session.id(), 1, by("eve"))).isInstanceOf(ApiException.class);
        sessions.closeFor(by("eve"), session.id());
        assertThat(sessions.resume(session.id(), 1, by("ann"))).isSameAs(session);
    }

    @Test
    void sessionsOnManyLoopsStayWithinThePartitionsAndEachEpochPassesOnce() {
        FetchSession contested = sessions.open(naming(0)).orElseThrow();
        FetchParams none = naming(0);
        FetchParams large = naming(20_000);
        var passed = new AtomicInteger();
        var grown = new AtomicInteger();

        SixteenThreads.run(thread -> {
            int own = sessions.open(none).orElseThrow().id();
            for (int epoch = 1; epoch <= 500; epoch++) {
                sessions.resume(own, epoch, naming(epoch % 7));
                passed.addAndGet(resumes(contested.id(), epoch, none) ? 1 : 0);
            }
            grown.addAndGet(resumes(own, 501, large) ? 1 : 0);
        });

        assertThat(passed).hasValue(500);
        assertThat(grown).hasValue(12);
    }

    @Test
    void whatOneSessionKeepsInReserveIsThereForAnother() {
        int id = sessions.open(naming(200_000)).orElseThrow().id();
        sessions.resume(id, 1, naming(100_000));

        assertThat(sessions.open(naming(150_001))).isEmpty();
        assertThat(sessions.open(naming(150_000))).isPresent();
        assertThat(resumes(id, 2, naming(100_001))).isFalse();
    }

    @Test
    void onlySessionsThatAreNotUsedGoStale() {
        int used = sessions.open(naming(1)).orElseThrow().id();
        int unused = sessions.open(naming(1)).orElseThrow().id();
        simulation.runFor(100_000);
        sessions.resume(used, 1, naming(1));
        simulation.runFor(30_000);
        sessions.closeStale();
        assertThat(resumes(unused, 1, naming(1))).isFalse();
        assertThat(resumes(used, 2, naming(1))).isTrue();

        simulation.runFor(121_000);
        sessions.closeStale();
        assertThat(resumes(used, 3, naming(1))).isFalse();
    }

    private boolean resumes(int id, int epoch, FetchParams params) {
        try {
            return sessions.resume(id, epoch, params).id() == id;
        } catch (ApiException refusal) {
            return false;
        }
    }

    private static FetchParams naming(int partitions) {
        var topic = FetchRequest.Topic.builder()
                .topic("orders")
                .partitions(Collections.nCopies(partitions, FetchRequest.Partition.DEFAULT))
                .build();
        return FetchParams.of(
                FetchRequest.builder().topics(List.of(topic)).build(),
                12,
                new FetchOrigin(Principal.ANONYMOUS, FetchOrigin.ALL_TOPICS),
                1000);
    }

    private static FetchParams by(String user) {
        return FetchParams.of(
                FetchRequest.DEFAULT, 12, new FetchOrigin(Principal.user(user), FetchOrigin.ALL_TOPICS), 1000);
    }
}
