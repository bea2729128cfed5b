package io.rookery.settings;

import static io.rookery.settings.Setting.broker;
import static io.rookery.settings.ValueTypes.flag;
import static io.rookery.settings.ValueTypes.integers;
import static io.rookery.settings.ValueTypes.integersFromZero;
import static io.rookery.settings.ValueTypes.longs;
import static io.rookery.settings.ValueTypes.matching;
import static io.rookery.settings.ValueTypes.text;

import io.rookery.protocol.ReplicationFactor;
import java.util.Optional;

/** Who a broker is, how it leaves, and how the cluster makes and removes topics. */
public final class ClusterSettings {
    public static final Setting<Integer> BROKER_ID = broker(
                    "broker.id",
                    integers(-1),
                    -1,
                    "This broker's number, unique in the cluster; -1 takes the one in its log directories, or generates one.")
            .orElse("node.id");
    public static final Setting<Boolean> GENERATE_BROKER_ID = broker(
            "broker.id.generation.enable", flag(), true, "Whether a broker without an id gets one from ZooKeeper.");
    public static final Setting<Integer> RESERVED_BROKER_MAX_ID = broker(
            "reserved.broker.max.id",
            integers(0),
            1000,
            "The highest id that may be set by hand; generated ids lie above it.");
    public static final Setting<Optional<String>> RACK = broker(
            "broker.rack",
            text().optional(),
            null,
            "The failure domain of this broker; a partition's replicas are spread over racks.");
    public static final Setting<String> INTER_BROKER_PROTOCOL = broker(
            "inter.broker.protocol.version",
            matching(
                    "(?i)3\\.9(-IV0)?(\\.+[^.].*)?",
                    "3.9, the only one that Rookery speaks (raise it on Kafka first, in a rolling restart)"),
            "3.9-IV0",
            "The protocol between brokers.");

    public static final Setting<Integer> BACKGROUND_THREADS = broker(
                    "background.threads",
                    integers(1),
                    10,
                    "The most threads in each of the pools that wait for disks: for writing and syncing, for clients' reads, and for brokers' reads.")
            .changeable();
    public static final Setting<Integer> DEFAULT_PARTITIONS =
            broker("num.partitions", integers(1), 1, "The partitions of a topic whose creator names no count.");
    public static final Setting<Integer> DEFAULT_REPLICATION_FACTOR = broker(
                    "default.replication.factor",
                    integers(1, Short.MAX_VALUE),
                    ReplicationFactor.DEFAULT,
                    "The replicas of each partition of a topic whose creator names no count. While it is not set, a topic starts with fewer if fewer brokers are up, and gains the rest as brokers join.")
            .unlikeKafka(
                    "A new topic gets three replicas, or one on each broker until there are three, where Kafka gives it one. Set it to 1 to keep Kafka's default.");
    public static final Setting<Boolean> AUTO_CREATE_TOPICS = broker(
            "auto.create.topics.enable", flag(), true, "Whether a client that asks for an unknown topic creates it.");
    public static final Setting<Integer> MAX_DESCRIBED_PARTITIONS = broker(
            "max.request.partition.size.limit",
            integers(1),
            2000,
            "The most partitions in one page of DescribeTopicPartitions.");
    public static final Setting<Integer> ELECTION_BATCH_SIZE = broker(
            "rookery.controller.election.batch.size",
            integers(1),
            1000,
            "When a failover concerns more partitions than this, the controller first serves the busy ones, up to this many from each broker, and then replaces the other dead leaders, this many at a time.");
    public static final Setting<Boolean> DELETE_TOPICS =
            broker("delete.topic.enable", flag(), true, "Whether topics can be deleted.");
    public static final Setting<Boolean> AUTO_LEADER_REBALANCE = broker(
            "auto.leader.rebalance.enable",
            flag(),
            true,
            "Whether the controller hands partitions back to their first replicas by itself.");
    public static final Setting<Long> LEADER_IMBALANCE_CHECK_SECONDS = broker(
            "leader.imbalance.check.interval.seconds",
            longs(1),
            300,
            "How often it looks for such partitions. A new controller first looks after 5 seconds.");
    public static final Setting<Integer> LEADER_IMBALANCE_PERCENTAGE = broker(
            "leader.imbalance.per.broker.percentage",
            integersFromZero(),
            10,
            "A broker gets its partitions back when others lead more than this share of them.");
    public static final Setting<Integer> CONTROLLER_SOCKET_TIMEOUT_MS = broker(
            "controller.socket.timeout.ms",
            integers(1),
            30_000,
            "How long a request between the controller and a broker may go unanswered.");
    public static final Setting<Boolean> CONTROLLED_SHUTDOWN = broker(
            "controlled.shutdown.enable",
            flag(),
            true,
            "Whether a stopping broker first has its partitions led by others.");
    public static final Setting<Integer> CONTROLLED_SHUTDOWN_MAX_RETRIES = broker(
            "controlled.shutdown.max.retries",
            integersFromZero(),
            3,
            "How often a stopping broker asks for that before it stops anyway.");
    public static final Setting<Long> CONTROLLED_SHUTDOWN_RETRY_BACKOFF_MS =
            broker("controlled.shutdown.retry.backoff.ms", longs(0), 5000, "The pause between those attempts.");

    private ClusterSettings() {}
}
