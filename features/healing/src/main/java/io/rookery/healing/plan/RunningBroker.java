package io.rookery.healing.plan;

import java.util.Optional;

/**
 * A running broker. Those that name no rack share the empty one.
 *
 * @param disk empty if the broker does not tell, and then it is taken to have room for anything
 * @param isDrained whether it is to be given neither replicas nor leaderships
 */
public record RunningBroker(int id, String rack, Optional<DiskSpace> disk, boolean isDrained) {
    public RunningBroker(int id, String rack) {
        this(id, rack, Optional.empty(), false);
    }

    public RunningBroker with(DiskSpace space) {
        return new RunningBroker(id, rack, Optional.of(space), isDrained);
    }

    public RunningBroker drained() {
        return new RunningBroker(id, rack, disk, true);
    }
}
