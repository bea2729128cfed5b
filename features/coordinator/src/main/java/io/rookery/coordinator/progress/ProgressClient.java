package io.rookery.coordinator.progress;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.api.progress.OpenedProgress;
import io.rookery.api.progress.ProgressKey;
import io.rookery.api.progress.ProgressOwner;
import io.rookery.api.progress.ProgressStore;
import io.rookery.coordinator.Mailbox;
import io.rookery.protocol.ApiException;
import io.rookery.protocol.Bytes;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.message.AccessProgressRequest.Call;
import io.rookery.protocol.message.AccessProgressResponse.Answer;
import io.rookery.runtime.Environment;
import io.rookery.runtime.Stages;
import io.rookery.runtime.Timer;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;

/** The store as one broker's features see it: their leases, and what they do without one. */
final class ProgressClient implements ProgressStore {
    // Below the 30 s for which an admin client waits.
    private static final long TIMEOUT_MILLIS = 20_000;
    private static final long NOTICE_MILLIS = 1000;

    private final int brokerId;
    private final ProgressSender sender;
    private final Environment environment;
    private final Map<ProgressKey, HeldLease> leases = new ConcurrentHashMap<>();

    ProgressClient(int brokerId, ProgressSender sender, Environment environment) {
        this.brokerId = brokerId;
        this.sender = sender;
        this.environment = environment;
    }

    @Override
    public CompletableFuture<OpenedProgress> open(ProgressKey key, int leaderEpoch) {
        if (leaderEpoch < 0) {
            throw new IllegalArgumentException("The leader epoch is " + leaderEpoch + ", but only a leader may open");
        }
        var mailbox = new Mailbox(environment.scheduler().workers());
        var lease = new HeldLease(key, leaderEpoch, newId(), sender, mailbox, ended -> leases.remove(key, ended));
        HeldLease earlier;
        synchronized (this) {
            earlier = leases.get(key);
            if (earlier != null && earlier.leaderEpoch() > leaderEpoch) {
                return CompletableFuture.failedFuture(new ApiException(
                        ErrorCode.FENCED_LEADER_EPOCH, "This broker has opened the progress in a later leader epoch."));
            }
            leases.put(key, lease);
        }
        // First, or an earlier open that is still under way could try again, and take the key from this one.
        if (earlier != null) {
            earlier.supersede();
        }
        return lease.open(brokerId);
    }

    @Override
    public CompletionStage<NavigableMap<Long, Bytes>> read(ProgressKey key) {
        return read(key, deadline());
    }

    @Override
    public CompletionStage<Map<ProgressKey, NavigableMap<Long, Bytes>>> readAll(ProgressOwner owner) {
        long deadline = deadline();
        return list(owner, deadline)
                .thenCompose(keys -> Stages.all(keys.stream()
                        .map(key -> read(key, deadline).thenApply(entries -> Map.entry(key, entries)))
                        .toList()))
                .thenApply(read -> {
                    Map<ProgressKey, NavigableMap<Long, Bytes>> found = new LinkedHashMap<>();
                    read.stream()
                            .filter(each -> !each.getValue().isEmpty())
                            .forEach(each -> found.put(each.getKey(), each.getValue()));
                    return found;
                });
    }

    @Override
    public CompletionStage<NavigableMap<Long, Bytes>> putIfEmpty(ProgressKey key, Map<Long, Bytes> entries) {
        return change(ProgressOperation.PUT_IF_EMPTY, key, entries, deadline()).thenApply(ProgressMessages::entriesOf);
    }

    @Override
    public CompletionStage<Void> replace(ProgressKey key, Map<Long, Bytes> entries) {
        return change(ProgressOperation.REPLACE, key, entries, deadline()).thenAccept(answer -> {});
    }

    @Override
    public CompletionStage<Void> deleteAll(ProgressOwner owner) {
        long deadline = deadline();
        return list(owner, deadline)
                .thenCompose(keys -> Stages.all(keys.stream()
                        .map(key -> change(ProgressOperation.REPLACE, key, Map.of(), deadline))
                        .toList()))
                .thenAccept(answers -> {});
    }

    /** Has this broker's lease on the key, if there is one, find out whether it is still in force. It never fails. */
    CompletionStage<Answer> confirmLease(ProgressKey key) {
        HeldLease lease = leases.get(key);
        return lease == null ? completedFuture(Answer.DEFAULT) : lease.confirm().handle((held, lost) -> Answer.DEFAULT);
    }

    private CompletionStage<NavigableMap<Long, Bytes>> read(ProgressKey key, long deadline) {
        return send(ProgressOperation.READ.on(key).build(), deadline).thenApply(ProgressMessages::entriesOf);
    }

    private CompletionStage<List<ProgressKey>> list(ProgressOwner owner, long deadline) {
        return send(ProgressOperation.LIST.on(owner).build(), deadline)
                .thenApply(answer -> answer.keys().stream()
                        .map(key -> owner.key(key.topicId(), key.partition()))
                        .toList());
    }

    private CompletionStage<Answer> change(
            ProgressOperation operation, ProgressKey key, Map<Long, Bytes> entries, long deadline) {
        return completedFuture(ProgressEdit.of(entries, List.of()))
                .thenCompose(edit -> sendChange(edit.addTo(operation.on(key).id(newId())), deadline))
                .thenCompose(answer -> tellHolder(key, answer));
    }

    private CompletionStage<Answer> sendChange(Call call, long deadline) {
        return send(call, deadline)
                .thenCompose(answer -> answer.errorCode() == ProgressMessages.CONFLICT
                        ? sendChange(
                                call.toBuilder().expectedId(answer.currentId()).build(), deadline)
                        : completedFuture(answer));
    }

    /** An idle holder would otherwise go on with the entries that it has in memory, until its next write. */
    private CompletionStage<Answer> tellHolder(ProgressKey key, Answer changed) {
        if (changed.fencedBrokerId() == ProgressFence.NO_HOLDER) {
            return completedFuture(changed);
        }
        var told = new CompletableFuture<Answer>();
        limit(told, NOTICE_MILLIS, () -> told.complete(changed));
        sender.sendTo(
                        changed.fencedBrokerId(),
                        ProgressOperation.CONFIRM_LEASE.on(key).build())
                .whenComplete((answer, failure) -> told.complete(changed));
        return told;
    }

    private CompletionStage<Answer> send(Call call, long deadline) {
        CompletableFuture<Answer> answer = sender.send(call);
        limit(
                answer,
                Math.max(0, deadline - environment.clock().monotonicMillis()),
                () -> answer.completeExceptionally(new ApiException(
                        ErrorCode.REQUEST_TIMED_OUT,
                        "A partition of __rookery_progress is unavailable. `rookery health` says why.")));
        return answer;
    }

    private void limit(CompletableFuture<?> awaited, long millis, Runnable giveUp) {
        Timer timer = environment
                .scheduler()
                .after(millis, () -> environment.scheduler().workers().execute(giveUp));
        awaited.whenComplete((result, failure) -> timer.cancel());
    }

    private long deadline() {
        return environment.clock().monotonicMillis() + TIMEOUT_MILLIS;
    }

    /** Never 0, which stands for no lease and no change. */
    private long newId() {
        return environment.random().nextLong() | 1;
    }
}
