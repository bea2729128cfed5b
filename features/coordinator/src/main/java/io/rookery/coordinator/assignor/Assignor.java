package io.rookery.coordinator.assignor;

import io.rookery.coordinator.format.PartitionSet;
import java.util.List;

/** Gives each partition of the subscribed topics to exactly one of its topic's subscribers. */
public interface Assignor {
    /** A share for each subscriber, in their order. Given its own result as the previous one, it changes nothing. */
    List<PartitionSet> assign(List<MemberSubscription> subscribers);

    static Assignor named(String name) {
        return switch (name) {
            case "uniform" -> new UniformAssignor();
            case "range" -> new RangeAssignor();
            default -> throw new IllegalArgumentException("There is no assignor named " + name);
        };
    }
}
