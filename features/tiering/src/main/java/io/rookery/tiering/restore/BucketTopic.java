package io.rookery.tiering.restore;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.rookery.tiering.layout.RemoteHead;
import io.rookery.tiering.layout.TieredTopic;
import java.net.URLDecoder;
import java.time.Instant;
import java.util.Collections;
import java.util.Comparator;
import java.util.SortedMap;

/**
 * A topic as a bucket has it.
 *
 * @param prefix its folder, {@code CLUSTER-ID/TOPIC-NAME+TOPIC-ID/}
 * @param heads the latest of each partition that has one; at least one
 */
public record BucketTopic(String prefix, SortedMap<Integer, RemoteHead> heads) {
    public String clusterId() {
        return URLDecoder.decode(prefix.substring(0, prefix.indexOf('/')), UTF_8);
    }

    public String topicId() {
        return prefix.substring(prefix.lastIndexOf('+') + 1, prefix.length() - 1);
    }

    public TieredTopic description() {
        return latest().topic();
    }

    public int partitions() {
        return Math.max(description().partitions(), heads.lastKey() + 1);
    }

    public long bytes() {
        return heads.values().stream()
                .mapToLong(head -> head.manifest().bytes())
                .sum();
    }

    public Instant changed() {
        return Instant.ofEpochMilli(latest().sequence());
    }

    private RemoteHead latest() {
        return Collections.max(heads.values(), Comparator.comparingLong(RemoteHead::sequence));
    }
}
