package io.rookery.tiering.layout;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.rookery.protocol.Uuid;
import java.net.URLEncoder;
import java.util.OptionalLong;

/**
 * The keys of one partition: {@code CLUSTER-ID/TOPIC-NAME+TOPIC-ID/PARTITION/}, and under it the folders {@code heads},
 * {@code pages}, {@code segments} and {@code set-aside}.
 *
 * @param prefix ends in a slash
 */
public record PartitionFolder(String prefix) {
    // With its id, a topic must fit one name of a file system. A head has the whole name.
    private static final int MAX_NAME_LENGTH = 200;
    private static final int SEQUENCE_DIGITS = 19;

    public static PartitionFolder of(String clusterId, String topic, Uuid topicId, int partition) {
        return new PartitionFolder(topicPrefix(clusterId, topic, topicId) + partition + "/");
    }

    public static String clusterPrefix(String clusterId) {
        return URLEncoder.encode(clusterId, UTF_8).replace(".", "%2E") + "/";
    }

    public static String topicPrefix(String clusterId, String topic, Uuid topicId) {
        return clusterPrefix(clusterId) + topicFolderStart(topic) + topicId + "/";
    }

    /** All of a topic's folder's name but its id. */
    public static String topicFolderStart(String topic) {
        return topic.substring(0, Math.min(topic.length(), MAX_NAME_LENGTH)) + "+";
    }

    /** For a name that a manifest or a head holds. */
    public String key(String name) {
        return prefix + name;
    }

    public String key(ManifestNode node) {
        return key(node.name());
    }

    public String headsPrefix() {
        return prefix + "heads/";
    }

    /** The number counts down, so a listing begins with the latest head, whenever an older one has been written. */
    public String headKey(long sequence) {
        return headsPrefix() + padded(Long.MAX_VALUE - sequence);
    }

    /** Empty for a key that is no head's. */
    public OptionalLong sequenceOf(String key) {
        String digits = key.substring(Math.min(key.length(), headsPrefix().length()));
        boolean isHead = key.startsWith(headsPrefix())
                && digits.length() == SEQUENCE_DIGITS
                && digits.chars().allMatch(digit -> digit >= '0' && digit <= '9')
                && digits.compareTo(padded(Long.MAX_VALUE)) <= 0;
        return isHead ? OptionalLong.of(Long.MAX_VALUE - Long.parseLong(digits)) : OptionalLong.empty();
    }

    /** For a head that names records which the partition has lost. */
    public String setAsideKey(long sequence) {
        return prefix + "set-aside/" + padded(sequence);
    }

    static String padded(long number) {
        String digits = Long.toString(number);
        return "0".repeat(SEQUENCE_DIGITS - digits.length()) + digits;
    }
}
