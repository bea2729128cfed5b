package io.rookery.registry;

import io.rookery.protocol.TopicPartition;
import java.util.List;
import java.util.stream.Stream;

/** Where things are in ZooKeeper. All but {@code /rookery} is Kafka's layout. */
public final class ZnodePaths {
    public static final String CLUSTER = "/cluster";
    public static final String CLUSTER_ID = "/cluster/id";
    public static final String CONTROLLER = "/controller";
    public static final String CONTROLLER_EPOCH = "/controller_epoch";
    public static final String KAFKA_FEATURES = "/feature";
    public static final String BROKER_IDS = "/brokers/ids";
    public static final String BROKER_SEQUENCE = "/brokers/seqid";
    public static final String TOPICS = "/brokers/topics";
    public static final String TOPIC_DELETIONS = "/admin/delete_topics";
    public static final String REASSIGNMENTS = "/admin/reassign_partitions";
    public static final String PREFERRED_ELECTIONS = "/admin/preferred_replica_election";
    public static final String CONFIGS = "/config";
    public static final String TOPIC_CONFIGS = "/config/topics";
    public static final String GROUP_CONFIGS = "/config/groups";
    public static final String CONFIG_CHANGES = "/config/changes";
    public static final String LOG_DIRECTORY_NOTICES = "/log_dir_event_notification";
    public static final String PRODUCER_ID_BLOCK = "/latest_producer_id_block";
    public static final String KRAFT_MIGRATION = "/migration";
    public static final String DELEGATION = "/delegation_token";
    public static final String DELEGATION_TOKENS = "/delegation_token/tokens";
    public static final String DELEGATION_TOKEN_CHANGES = "/delegation_token/token_changes";
    public static final String ADDRESS_QUOTAS = "/config/ips";
    public static final String OLD_CONSUMERS = "/consumers";
    public static final String ROOKERY = "/rookery";
    public static final String FEATURE_SWITCH = "/rookery/features";
    public static final String DECOY_SECRET = "/rookery/decoy_secret";
    public static final String HEALING = "/rookery/healing";
    public static final String LEASES = "/rookery/leases";
    public static final String HANDOVER = "/rookery/handover";
    public static final String PEER_CHECKS = "/rookery/handover/checks";
    public static final String PEER_CHECK_ANSWERS = "/rookery/handover/answers";
    public static final String IMPAIRED_BROKERS = "/rookery/handover/impaired";
    public static final String UNCOPIED_WRITES = "/rookery/uncopied_writes";
    public static final String REMOVALS = "/rookery/removals";
    public static final String REMOTE_DELETIONS = "/rookery/remote_deletions";
    public static final String RETENTION_MARKS = "/rookery/retention_marks";
    public static final String SEEN_MARKERS = "/rookery/seen";
    public static final String AWAITED_BROKERS = "/rookery/awaited_brokers";
    public static final String MERGED = "/rookery/merged";
    public static final String ACLS = "/kafka-acl";
    public static final String EXTENDED_ACLS = "/kafka-acl-extended";

    /** The nodes that every broker expects to find, parents first. */
    public static final List<String> BASE = List.of(
            "/admin",
            TOPIC_DELETIONS,
            "/brokers",
            BROKER_IDS,
            BROKER_SEQUENCE,
            TOPICS,
            CONFIGS,
            "/config/brokers",
            CONFIG_CHANGES,
            "/config/clients",
            ADDRESS_QUOTAS,
            TOPIC_CONFIGS,
            "/config/users",
            OLD_CONSUMERS,
            "/isr_change_notification",
            PRODUCER_ID_BLOCK,
            LOG_DIRECTORY_NOTICES);

    private ZnodePaths() {}

    /** The root is its own parent. */
    public static String parent(String path) {
        return path.substring(0, Math.max(1, path.lastIndexOf('/')));
    }

    /** Nearest first, and without the root. */
    public static List<String> ancestors(String path) {
        return Stream.iterate(parent(path), ancestor -> !ancestor.equals("/"), ZnodePaths::parent)
                .toList();
    }

    public static String name(String path) {
        return path.substring(path.lastIndexOf('/') + 1);
    }

    /** Whether the path is the top, or below it. */
    public static boolean isWithin(String path, String top) {
        return path.startsWith(top) && (path.length() == top.length() || path.charAt(top.length()) == '/');
    }

    public static String seenMarker(int brokerId) {
        return SEEN_MARKERS + "/" + brokerId;
    }

    public static String broker(int id) {
        return BROKER_IDS + "/" + id;
    }

    public static String topic(String name) {
        return TOPICS + "/" + name;
    }

    public static String topicConfig(String name) {
        return TOPIC_CONFIGS + "/" + name;
    }

    public static String topicDeletion(String name) {
        return TOPIC_DELETIONS + "/" + name;
    }

    public static String partitions(String topic) {
        return topic(topic) + "/partitions";
    }

    public static String partition(TopicPartition partition) {
        return partitions(partition.topic()) + "/" + partition.partition();
    }

    public static String partitionState(TopicPartition partition) {
        return partition(partition) + "/state";
    }
}
