package io.rookery.queues.session;

import io.rookery.queues.leader.ShareContext;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiConsumer;

/** The share groups that use this broker's partitions now. Any thread may use it. */
public final class LocalShareGroups {
    private final ShareContext context;
    private final Map<String, LocalShareGroup> groups = new ConcurrentHashMap<>();

    public LocalShareGroups(ShareContext context) {
        this.context = context;
    }

    public void close() {
        groups.values().forEach(group -> group.execute(group::stop));
    }

    ShareContext context() {
        return context;
    }

    /** Runs a task of the group, which is to complete the answer. Whatever it throws fails the answer. */
    <T> CompletableFuture<T> ask(String groupId, BiConsumer<LocalShareGroup, CompletableFuture<T>> task) {
        var answer = new CompletableFuture<T>();
        submit(groupId, task, answer);
        return answer;
    }

    private <T> void submit(
            String groupId, BiConsumer<LocalShareGroup, CompletableFuture<T>> task, CompletableFuture<T> answer) {
        // Asked first, since computeIfAbsent can lock even for a key that is there.
        LocalShareGroup known = groups.get(groupId);
        LocalShareGroup group = known != null
                ? known
                : groups.computeIfAbsent(
                        groupId, id -> new LocalShareGroup(context, id, retired -> groups.remove(id, retired)));
        group.execute(() -> {
            if (group.isRetired()) {
                submit(groupId, task, answer);
                return;
            }
            try {
                task.accept(group, answer);
            } catch (RuntimeException | OutOfMemoryError failure) {
                answer.completeExceptionally(failure);
            }
        });
    }
}
