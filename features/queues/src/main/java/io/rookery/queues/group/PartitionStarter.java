package io.rookery.queues.group;

import static java.util.Objects.requireNonNull;

import io.rookery.coordinator.TopicMetadata;
import io.rookery.coordinator.format.GroupRecord;
import io.rookery.coordinator.format.TopicIdPartition;
import io.rookery.coordinator.membership.GroupHost;
import io.rookery.protocol.ApiError;
import io.rookery.protocol.Bytes;
import io.rookery.protocol.Uuid;
import io.rookery.runtime.Quoting;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Has a share group's partitions started before its members get them, and remembers which are. To forget one is
 * harmless, since starting it again changes nothing.
 */
final class PartitionStarter {
    private static final Logger LOG = LoggerFactory.getLogger(PartitionStarter.class);
    private static final int RETRY_MILLIS = 250;
    private static final int FIRST_WAIT_MILLIS = 50;
    private static final int REPORT_AFTER_MILLIS = 10_000;
    private static final int TOPIC_BYTES = 400;

    private static final class Topic {
        final int firstCount;
        final BitSet started;
        final BitSet starting = new BitSet();

        Topic(int firstCount, BitSet started) {
            this.firstCount = firstCount;
            this.started = started;
        }
    }

    private final GroupHost host;
    private final SharePartitionStates states;
    private final Consumer<Set<Uuid>> watch;
    private final Map<Uuid, Topic> topics = new LinkedHashMap<>();
    // The topics that have come, changed or gone since the last save.
    private final Set<Uuid> touched = new LinkedHashSet<>();
    // By topic, the subscribed partitions that are not started.
    private final Map<Uuid, BitSet> missing = new LinkedHashMap<>();
    private long missingSinceMillis;
    private long nextAttemptMillis = Long.MIN_VALUE;
    private boolean reported;

    PartitionStarter(GroupHost host, SharePartitionStates states, Map<Uuid, StartedPartitions> stored) {
        this.host = host;
        this.states = states;
        stored.forEach((id, topic) -> topics.put(
                id, new Topic(topic.firstCount(), BitSet.valueOf(topic.indexes().toArray()))));
        watch = states.watch(host.groupId());
        watch.accept(new LinkedHashSet<>(topics.keySet()));
    }

    /** These are now all the topics that the members subscribe to. */
    void follow(Collection<TopicMetadata> subscribed) {
        if (missing.isEmpty()) {
            missingSinceMillis = host.clock().monotonicMillis();
            reported = false;
        }
        missing.clear();
        int known = topics.size();
        for (TopicMetadata metadata : subscribed) {
            if (topics.putIfAbsent(metadata.id(), new Topic(metadata.partitionCount(), new BitSet())) == null) {
                touched.add(metadata.id());
            }
            var indexes = new BitSet();
            indexes.set(0, metadata.partitionCount());
            indexes.andNot(requireNonNull(topics.get(metadata.id())).started);
            if (!indexes.isEmpty()) {
                missing.put(metadata.id(), indexes);
            }
        }
        if (topics.size() > known) {
            watch.accept(new LinkedHashSet<>(topics.keySet()));
        }
    }

    void forget(Predicate<Uuid> which) {
        int known = topics.size();
        for (Uuid id : topics.keySet().stream().filter(which).toList()) {
            topics.remove(id);
            missing.remove(id);
            touched.add(id);
        }
        if (topics.size() < known) {
            watch.accept(new LinkedHashSet<>(topics.keySet()));
        }
    }

    void dissolve() {
        watch.accept(Set.of());
    }

    boolean isStarted(TopicIdPartition partition) {
        Topic topic = topics.get(partition.topicId());
        return topic != null && topic.started.get(partition.index());
    }

    int missingCount() {
        return missing.values().stream().mapToInt(BitSet::cardinality).sum();
    }

    /** The heartbeat interval for a member that waits for a start. It doubles while the wait lasts. */
    int shorten(int heartbeatMillis) {
        return (int) Math.min(heartbeatMillis, Math.max(FIRST_WAIT_MILLIS, waitedMillis()));
    }

    /** Only once the group is stored, so that no state is left without a group. A slow start holds up no other. */
    void startMissing(Runnable afterEach) {
        if (missing.isEmpty() || host.clock().monotonicMillis() < nextAttemptMillis) {
            return;
        }
        missing.forEach((id, indexes) -> {
            Topic topic = requireNonNull(topics.get(id));
            indexes.stream()
                    .filter(index -> !topic.starting.get(index))
                    .forEach(index -> start(new TopicIdPartition(id, index), topic, afterEach));
        });
    }

    /** Of the topics that have changed since the last call. */
    List<GroupRecord> takeChanges() {
        List<GroupRecord> changes = new ArrayList<>();
        for (Uuid id : touched) {
            Topic topic = topics.get(id);
            changes.add(new GroupRecord(
                    new ShareRecordKey.OfTopic(host.groupId(), id),
                    topic == null
                            ? null
                            : new StartedPartitions(topic.firstCount, Bytes.wrap(topic.started.toByteArray()))));
        }
        touched.clear();
        return changes;
    }

    long weight() {
        return topics.values().stream()
                .mapToLong(topic -> TOPIC_BYTES + topic.started.size() / 4)
                .sum();
    }

    private void start(TopicIdPartition partition, Topic topic, Runnable then) {
        int index = partition.index();
        topic.starting.set(index);
        host.await(() -> states.start(host.groupId(), partition, index >= topic.firstCount), outcome -> {
            topic.starting.clear(index);
            if (outcome.isFailure()) {
                fail(partition, outcome);
            } else if (topic.equals(topics.get(partition.topicId()))) {
                topic.started.set(index);
                touched.add(partition.topicId());
                missing.computeIfPresent(partition.topicId(), (id, indexes) -> {
                    indexes.clear(index);
                    return indexes.isEmpty() ? null : indexes;
                });
                then.run();
            }
        });
    }

    private void fail(TopicIdPartition partition, ApiError error) {
        nextAttemptMillis = host.clock().monotonicMillis() + RETRY_MILLIS;
        if (!reported && waitedMillis() >= REPORT_AFTER_MILLIS) {
            reported = true;
            LOG.warn(
                    "Share group {} cannot start in {}-{}, and keeps trying: {}",
                    Quoting.quote(host.groupId()),
                    host.topics()
                            .withId(partition.topicId())
                            .map(TopicMetadata::name)
                            .orElseGet(partition.topicId()::toString),
                    partition.index(),
                    Objects.requireNonNullElse(error.message(), error.code().name()));
        }
    }

    private long waitedMillis() {
        return host.clock().monotonicMillis() - missingSinceMillis;
    }
}
