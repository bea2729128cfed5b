package io.rookery.registry.topics;

import io.rookery.registry.Znode;
import io.rookery.registry.ZnodeJson;
import java.util.List;

/**
 * Who leads a partition and who is in sync.
 *
 * @param recovering true from an unclean election until the leader reports otherwise
 * @param partitionEpoch the version of the node that holds this state, or will hold it
 */
public record PartitionState(
        int leader,
        int leaderEpoch,
        List<Integer> isr,
        boolean recovering,
        int controllerEpoch,
        int partitionEpoch,
        LeaderEligibility eligibility) {
    public static final int NO_LEADER = -1;

    // Epochs in which nothing was written are on no disk, but clients remember them and ignore any lower one.
    private static final int EPOCH_MARGIN = 1000;
    private static final int MAX_MARGINS = 1_000_000;

    /** For a partition whose state is lost. Empty logs remember no epoch, so each controller starts above its predecessors. */
    public static int leaderEpochAfterLoss(int highestKnown, int controllerEpoch) {
        return Math.max(highestKnown, Math.min(controllerEpoch - 1, MAX_MARGINS) * EPOCH_MARGIN) + EPOCH_MARGIN;
    }

    public boolean hasLeader() {
        return leader != NO_LEADER;
    }

    /** The form that {@link #recovering} has on the wire and in the node. */
    public byte leaderRecoveryState() {
        return (byte) (recovering ? 1 : 0);
    }

    public static PartitionState of(Znode node) {
        return ZnodeJson.parse(node, json -> {
            int leader = ZnodeJson.integer(json.required("leader"));
            List<Integer> isr = ZnodeJson.integers(json.required("isr"));
            return new PartitionState(
                    leader,
                    ZnodeJson.integer(json.required("leader_epoch")),
                    isr,
                    json.path("leader_recovery_state").asInt() == 1,
                    ZnodeJson.integer(json.required("controller_epoch")),
                    node.version(),
                    // Kafka keeps the last member of a leaderless ISR, whatever has become of its log.
                    LeaderEligibility.of(json, isr, leader == NO_LEADER ? 0 : node.modifiedZxid()));
        });
    }

    public String toJson() {
        // By hand, as it has only numbers, and a failover writes one for each partition before any code is warm.
        var json = new StringBuilder("{\"version\":1,\"leader\":")
                .append(leader)
                .append(",\"leader_epoch\":")
                .append(leaderEpoch)
                .append(",\"controller_epoch\":")
                .append(controllerEpoch)
                .append(",\"isr\":[");
        for (int index = 0; index < isr.size(); index++) {
            json.append(index == 0 ? "" : ",").append(isr.get(index));
        }
        json.append(recovering ? "],\"leader_recovery_state\":1," : "],");
        eligibility.addTo(json);
        return json.append('}').toString();
    }
}
