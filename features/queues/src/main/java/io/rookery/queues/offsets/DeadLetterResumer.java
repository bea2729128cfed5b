package io.rookery.queues.offsets;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.api.BrokerContext;
import io.rookery.api.metadata.ClusterSnapshot;
import io.rookery.coordinator.format.TopicIdPartition;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.Uuid;
import io.rookery.protocol.message.DescribeSharePartitionsResponse.Partition;
import io.rookery.runtime.Stages;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletionStage;
import java.util.function.Consumer;

/**
 * Has new leaders take up the dead letters that their predecessors owed. A leader does not know which groups read its
 * partitions, so each group's coordinator describes them once in every leader epoch, which loads those that owe some.
 */
final class DeadLetterResumer {
    // A failover comes as several updates.
    private static final int SETTLE_MILLIS = 1000;
    private static final int RETRY_MILLIS = 5000;
    // Each takes a connection to each of its leaders.
    private static final int GROUPS_AT_ONCE = 8;

    private final class Watch {
        final String groupId;
        volatile Set<Uuid> topicIds = Set.of();
        // The epochs in which leaders owed nothing. Only the running round uses it.
        final Map<TopicIdPartition, Integer> settled = new HashMap<>();

        Watch(String groupId) {
            this.groupId = groupId;
        }

        /** Gives whether a later round must ask again. */
        CompletionStage<Boolean> ask() {
            Map<TopicIdPartition, Integer> due = epochsOf(topicIds);
            settled.keySet().retainAll(due.keySet());
            due.entrySet().removeIf(led -> led.getValue().equals(settled.get(led.getKey())));
            return new ShareLeaderQueries(context)
                    .describe(groupId, due.keySet())
                    .handle((answers, failure) -> {
                        due.forEach((id, epoch) -> {
                            Partition answer = failure == null ? answers.get(id) : null;
                            if (answer != null
                                    && answer.errorCode() == ErrorCode.NONE
                                    && answer.deadLettersWaiting() == 0) {
                                settled.put(id, epoch);
                            }
                        });
                        return !settled.entrySet().containsAll(due.entrySet());
                    });
        }
    }

    private final BrokerContext context;
    private final Set<Watch> watches = new LinkedHashSet<>();
    private boolean listens;
    private boolean hasRound;
    private boolean hasChanged;

    DeadLetterResumer(BrokerContext context) {
        this.context = context;
    }

    Consumer<Set<Uuid>> watch(String groupId) {
        var watch = new Watch(groupId);
        return topicIds -> follow(watch, topicIds);
    }

    private synchronized void follow(Watch watch, Set<Uuid> topicIds) {
        watch.topicIds = topicIds;
        if (topicIds.isEmpty()) {
            watches.remove(watch);
            return;
        }
        watches.add(watch);
        if (!listens) {
            listens = true;
            context.metadata().onChange((before, after) -> onChange());
        }
        onChange();
    }

    private synchronized void onChange() {
        hasChanged = true;
        if (!hasRound) {
            schedule(SETTLE_MILLIS);
        }
    }

    private synchronized void schedule(int delayMillis) {
        hasRound = !watches.isEmpty();
        if (hasRound) {
            context.scheduler()
                    .after(delayMillis, () -> context.scheduler().workers().execute(() -> askAll(beginRound(), false)));
        }
    }

    private synchronized List<Watch> beginRound() {
        hasChanged = false;
        return new ArrayList<>(watches);
    }

    private void askAll(List<Watch> left, boolean asksAgain) {
        if (left.isEmpty()) {
            endRound(asksAgain);
            return;
        }
        int count = Math.min(GROUPS_AT_ONCE, left.size());
        Stages.all(left.subList(0, count).stream()
                        .map(watch -> completedFuture(watch).thenCompose(Watch::ask))
                        .toList())
                .whenCompleteAsync(
                        (again, failure) -> askAll(
                                left.subList(count, left.size()), asksAgain || failure != null || again.contains(true)),
                        context.scheduler().workers());
    }

    private synchronized void endRound(boolean asksAgain) {
        hasRound = false;
        if (hasChanged || asksAgain) {
            schedule(hasChanged ? SETTLE_MILLIS : RETRY_MILLIS);
        }
    }

    /** Of the partitions that have leaders. */
    private Map<TopicIdPartition, Integer> epochsOf(Set<Uuid> topicIds) {
        ClusterSnapshot cluster = context.metadata().snapshot();
        Map<TopicIdPartition, Integer> epochs = new LinkedHashMap<>();
        for (Uuid id : topicIds) {
            String name = cluster.topicNames().get(id);
            if (name != null) {
                cluster.topic(name)
                        .ifPresent(topic -> topic.partitions().forEach((index, partition) -> {
                            if (partition.term().leader() >= 0) {
                                epochs.put(
                                        new TopicIdPartition(id, index),
                                        partition.term().epoch());
                            }
                        }));
            }
        }
        return epochs;
    }
}
