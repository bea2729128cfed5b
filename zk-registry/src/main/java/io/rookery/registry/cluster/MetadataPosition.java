package io.rookery.registry.cluster;

import io.rookery.registry.Znode;
import io.rookery.registry.ZnodeJson;
import java.util.Optional;

/** A point in a cluster's history. A restore begins a new generation, in which zxids may start again. */
public record MetadataPosition(long generation, long zxid) {
    /** Empty for a node without text. */
    public static Optional<MetadataPosition> of(Znode node) {
        return node.text().isEmpty()
                ? Optional.empty()
                : Optional.of(ZnodeJson.parse(
                        node,
                        json -> new MetadataPosition(
                                json.required("generation").asLong(),
                                json.required("zxid").asLong())));
    }

    public String toJson() {
        return ZnodeJson.text(ZnodeJson.object().put("generation", generation).put("zxid", zxid));
    }

    public boolean isAfter(MetadataPosition other) {
        return generation != other.generation ? generation > other.generation : zxid > other.zxid;
    }
}
