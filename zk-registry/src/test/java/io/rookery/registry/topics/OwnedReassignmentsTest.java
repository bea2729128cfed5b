package io.rookery.registry.topics;

import static org.assertj.core.api.Assertions.assertThat;

import io.rookery.protocol.Uuid;
import io.rookery.registry.Znode;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;

class OwnedReassignmentsTest {
    private static final ReplicaAssignment SETTLED = ReplicaAssignment.of(List.of(1, 2, 3));

    @Test
    void theControllersOwnReassignmentKeepsTheOrderOfOriginAndTarget() {
        for (List<Integer> target :
                List.of(List.of(4, 2, 3), List.of(1, 4, 3), List.of(1, 2, 4), List.of(4, 2, 5), List.of(4, 5, 6))) {
            ReplicaAssignment own = SETTLED.reassigningTo(target).ownedBy(ReassignmentOwner.REBUILD, SETTLED);
            assertThat(own.origin()).isEqualTo(SETTLED.replicas());
            assertThat(own.target()).isEqualTo(target);
        }
    }

    @Test
    void ownerAndThrottleEndWithTheReassignmentOrWithAnotherTarget() {
        ReplicaAssignment own = rebuilding();
        assertThat(own.finished()).isEqualTo(ReplicaAssignment.of(List.of(4, 2, 3)));
        assertThat(own.reassigningTo(List.of(5, 2, 3))).isEqualTo(SETTLED.reassigningTo(List.of(5, 2, 3)));
    }

    @Test
    void theyAreStoredInTheTopicsNodeAndAnUnknownOwnerIsLeftAlone() {
        var layout = new TopicLayout(
                Uuid.ZERO,
                new TreeMap<>(Map.of(
                        0,
                        rebuilding(),
                        1,
                        SETTLED,
                        2,
                        rebuilding(),
                        3,
                        SETTLED.reassigningTo(List.of(4)).throttledTo(5))));
        String json = layout.toJson();

        assertThat(json).contains("{\"owner\":\"rebuild\",\"throttle\":1000,\"partitions\":[0,2]}");
        assertThat(read(json)).isEqualTo(layout);
        assertThat(read(json.replace("rebuild", "later")).partitions().get(0).owner())
                .isEqualTo(ReassignmentOwner.REQUEST);
    }

    private static ReplicaAssignment rebuilding() {
        return SETTLED.reassigningTo(List.of(4, 2, 3))
                .ownedBy(ReassignmentOwner.REBUILD, SETTLED)
                .throttledTo(1000);
    }

    private static TopicLayout read(String json) {
        return TopicLayout.of(new Znode("/brokers/topics/orders", json, 0, 0, 0, Znode.Owner.NONE, 0, 0));
    }
}
