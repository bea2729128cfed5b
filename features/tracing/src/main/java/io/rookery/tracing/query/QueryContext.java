package io.rookery.tracing.query;

import io.rookery.api.BrokerContext;
import io.rookery.api.metadata.InternalTopics;
import io.rookery.api.metadata.PartitionMetadata;
import io.rookery.api.metadata.TopicState;
import io.rookery.api.route.Caller;
import io.rookery.api.route.Rights;
import io.rookery.protocol.ApiException;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.LeaderAndEpoch;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.acl.AclOperation;
import io.rookery.protocol.acl.ResourceType;
import io.rookery.replication.replica.Replica;
import io.rookery.replication.replica.Replicas;
import io.rookery.runtime.Quoting;
import io.rookery.tracing.count.LogWalker;
import io.rookery.tracing.count.RecordCounter;
import io.rookery.tracing.evidence.EvidenceReader;
import java.util.concurrent.Executor;
import java.util.function.Predicate;

/** What a search, a story or an audit uses of its broker. Refusals are {@link ApiException}s. */
public record QueryContext(
        BrokerContext broker,
        Replicas replicas,
        LogWalker walker,
        RecordCounter counter,
        EvidenceReader.Sources sources,
        PacedJobs jobs) {
    /** How far before the time in question the notes are read at first. */
    public static final long LOOK_BACK_MILLIS = 3_600_000;

    public TopicState topic(String name) {
        if (InternalTopics.contains(name)) {
            throw new ApiException(
                    ErrorCode.INVALID_TOPIC_EXCEPTION, "Internal topics are not traced. Name another topic.");
        }
        return broker.metadata()
                .snapshot()
                .topic(name)
                .orElseThrow(() -> new ApiException(
                        ErrorCode.UNKNOWN_TOPIC_OR_PARTITION, "There is no topic " + Quoting.quote(name) + "."));
    }

    public int leaderOf(TopicState topic, int partition) {
        PartitionMetadata known = topic.partitions().get(partition);
        if (known == null) {
            throw new ApiException(
                    ErrorCode.INVALID_REQUEST,
                    "The topic has no partition %d. Its highest is %d."
                            .formatted(partition, topic.partitions().lastKey()));
        }
        if (known.term().leader() == LeaderAndEpoch.NO_LEADER) {
            throw new ApiException(
                    ErrorCode.LEADER_NOT_AVAILABLE,
                    "Partition %d has no leader. `rookery health` says why.".formatted(partition));
        }
        return known.term().leader();
    }

    public boolean leads(TopicState topic, int partition) {
        return leaderOf(topic, partition) == broker.brokerId();
    }

    /** The replica, which leads and knows how much is committed. */
    public Replica led(TopicState topic, int partition) {
        Replica replica = replicas.get(new TopicPartition(topic.name(), partition));
        replica.requireLeader(LeaderAndEpoch.NO_EPOCH);
        if (!replica.isHighWatermarkCurrent()) {
            throw new ApiException(
                    ErrorCode.OFFSET_NOT_AVAILABLE, "The new leader does not yet know how much is committed.");
        }
        return replica;
    }

    public long nowMillis() {
        return broker.environment().clock().wallMillis();
    }

    public Executor readers() {
        return walker.readers();
    }

    /**
     * Which names of the type the caller may describe. No denial is audited, since it has named none of them. Test it only
     * inside {@link Caller#withRights}.
     */
    public static Predicate<String> describable(Caller caller, ResourceType type) {
        Rights rights = caller.rights();
        return name -> rights == null || rights.holds(AclOperation.DESCRIBE, type, name);
    }
}
