package io.rookery.settings;

import static io.rookery.settings.Setting.broker;
import static io.rookery.settings.Setting.topic;
import static io.rookery.settings.ValueTypes.flag;
import static io.rookery.settings.ValueTypes.integers;
import static io.rookery.settings.ValueTypes.integersFromZero;
import static io.rookery.settings.ValueTypes.longs;
import static io.rookery.settings.ValueTypes.matching;
import static io.rookery.settings.ValueTypes.oneOf;

import io.rookery.protocol.FlushBeforeAck;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** How followers copy their leaders, and what counts as safely stored. */
public final class ReplicationSettings {
    private static final String RACK_AWARE_SELECTOR = "org.apache.kafka.common.replica.RackAwareReplicaSelector";
    private static final ValueType<List<String>> REPLICAS = matching("\\d+:\\d+|\\*", "a replica")
            .where(
                    entry -> entry.equals("*")
                            || Stream.of(entry.split(":"))
                                    .allMatch(id -> integers(0).read(id).isPresent()),
                    "a replica")
            .list()
            .where(
                    entries -> entries.size() == 1 || !entries.contains("*"),
                    "* or a comma-separated list of partition:broker pairs");

    public static final Setting<Integer> MIN_IN_SYNC_REPLICAS = topic(
                    "min.insync.replicas",
                    integers(1),
                    2,
                    "The fewest in-sync replicas with which a partition takes acks=all writes. While it is not set, a partition of one or two replicas needs 1.")
            .orElse("min.insync.replicas")
            .unlikeKafka(
                    "A partition of three or more replicas refuses acks=all writes while only one is in sync, where Kafka takes them. Set it to 1 to keep Kafka's default.");
    public static final Setting<FlushBeforeAck> FLUSH_BEFORE_ACK = broker(
                    "rookery.flush.before.ack",
                    oneOf(FlushBeforeAck.class),
                    "alone",
                    "When a leader syncs an acks=all write to disk before it answers: while it is alone in the ISR; always, for replicas that share a machine; or never.")
            .unlikeKafka(
                    "A leader that is alone in its ISR syncs acks=all writes to disk before it answers, which Kafka does not. Set it to never to keep Kafka's speed and risk.");
    public static final Setting<Boolean> UNCLEAN_LEADER_ELECTION = topic(
                    "unclean.leader.election.enable",
                    flag(),
                    false,
                    "Whether a replica that lacks acknowledged records may lead when no other can.")
            .orElse("unclean.leader.election.enable");
    public static final Setting<Long> LAG_TIME_MAX_MS = broker(
            "replica.lag.time.max.ms",
            longs(1),
            30_000,
            "How long a follower may be behind before it leaves the in-sync replicas.");
    public static final Setting<Integer> FETCHERS = broker(
                    "num.replica.fetchers",
                    integers(1),
                    1,
                    "The connections on which a follower fetches from each leader.")
            .changeable();
    public static final Setting<Integer> FETCH_MAX_BYTES = broker(
            "replica.fetch.max.bytes",
            integers(0),
            1_048_576,
            "The bytes that a follower asks for from each partition; a larger batch still gets through.");
    public static final Setting<Integer> FETCH_RESPONSE_MAX_BYTES = broker(
            "replica.fetch.response.max.bytes",
            integers(0),
            10_485_760,
            "The bytes that a follower asks for in one fetch.");
    public static final Setting<Integer> FETCH_MIN_BYTES =
            broker("replica.fetch.min.bytes", integersFromZero(), 1, "The bytes that a follower's fetch waits for.");
    public static final Setting<Integer> FETCH_WAIT_MAX_MS =
            broker("replica.fetch.wait.max.ms", integersFromZero(), 500, "How long it waits for them.");
    public static final Setting<Integer> FETCH_BACKOFF_MS = broker(
            "replica.fetch.backoff.ms",
            integers(0),
            1000,
            "The longest pause before a follower repeats a failed fetch.");
    public static final Setting<Integer> SOCKET_TIMEOUT_MS = broker(
            "replica.socket.timeout.ms", integers(1), 30_000, "How long a follower's request may go unanswered.");
    public static final Setting<Long> HIGH_WATERMARK_CHECKPOINT_INTERVAL_MS = broker(
            "replica.high.watermark.checkpoint.interval.ms",
            longs(1),
            5000,
            "How often the high watermarks are recorded on disk.");
    public static final Setting<Optional<String>> REPLICA_SELECTOR = broker(
            "replica.selector.class",
            matching(Pattern.quote(RACK_AWARE_SELECTOR), RACK_AWARE_SELECTOR).optional(),
            null,
            "If set, a consumer reads from an in-sync replica in its own rack.");
    public static final Setting<Long> LEADER_THROTTLED_RATE = broker(
                    "leader.replication.throttled.rate",
                    longs(0),
                    Long.MAX_VALUE,
                    "The bytes a second that a broker sends from its throttled replicas.")
            .changeable()
            .unlistedUntilSet();
    public static final Setting<Long> FOLLOWER_THROTTLED_RATE = broker(
                    "follower.replication.throttled.rate",
                    longs(0),
                    Long.MAX_VALUE,
                    "The bytes a second that a broker fetches for its throttled replicas.")
            .changeable()
            .unlistedUntilSet();
    public static final Setting<Long> DIRECTORY_MOVE_RATE = broker(
                    "replica.alter.log.dirs.io.max.bytes.per.second",
                    longs(0),
                    Long.MAX_VALUE,
                    "The bytes a second that a broker copies between its log directories.")
            .changeable()
            .unlistedUntilSet();
    public static final Setting<List<String>> LEADER_THROTTLED_REPLICAS = topic(
            "leader.replication.throttled.replicas",
            REPLICAS,
            "",
            "The replicas whose sending to followers that are out of sync is throttled.");
    public static final Setting<List<String>> FOLLOWER_THROTTLED_REPLICAS = topic(
            "follower.replication.throttled.replicas", REPLICAS, "", "The replicas whose catching up is throttled.");

    private ReplicationSettings() {}
}
