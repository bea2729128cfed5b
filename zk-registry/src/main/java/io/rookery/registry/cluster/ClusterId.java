package io.rookery.registry.cluster;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.rookery.registry.Znode;
import io.rookery.registry.ZnodeJson;
import java.util.Optional;

/** The node {@code /cluster/id}. Kafka never rewrites it, and ignores the field that tells of the latest restore. */
public record ClusterId(String id, Optional<RestoreRecord> restore) {
    private static final String FIELD = "rookery";

    /**
     * The latest restore of this ZooKeeper from a copy of the metadata.
     *
     * @param generation rises with each restore. Zxids can be compared only within one generation
     * @param source how far the copy had got
     * @param leaderEpoch what every partition was given, which is above any epoch from before
     */
    public record RestoreRecord(long generation, boolean finished, MetadataPosition source, int leaderEpoch) {}

    public static ClusterId of(Znode node) {
        return ZnodeJson.parse(
                node,
                json -> new ClusterId(
                        json.required("id").asText(),
                        Optional.ofNullable(json.get(FIELD))
                                .map(restore -> new RestoreRecord(
                                        restore.required("generation").asLong(),
                                        restore.required("finished").asBoolean(),
                                        new MetadataPosition(
                                                restore.required("source_generation")
                                                        .asLong(),
                                                restore.required("source_zxid").asLong()),
                                        ZnodeJson.integer(restore.required("leader_epoch"))))));
    }

    /** Zero for a ZooKeeper that has never been restored. */
    public long generation() {
        return restore.map(RestoreRecord::generation).orElse(0L);
    }

    public boolean isBeingRestored() {
        return restore.filter(latest -> !latest.finished()).isPresent();
    }

    public String toJson() {
        ObjectNode json = ZnodeJson.object().put("version", "1").put("id", id);
        restore.ifPresent(latest -> json.putObject(FIELD)
                .put("generation", latest.generation())
                .put("finished", latest.finished())
                .put("source_generation", latest.source().generation())
                .put("source_zxid", latest.source().zxid())
                .put("leader_epoch", latest.leaderEpoch()));
        return ZnodeJson.text(json);
    }
}
