package io.rookery.simulator.run;

import io.rookery.network.MemoryNetwork;
import io.rookery.runtime.Simulation;

/** The ways in which a broker fails its followers while it still reaches ZooKeeper and its clients. */
enum LeaderTrouble {
    CUT,
    CUT_OUTBOUND,
    CUT_INBOUND,
    SLOW_LINKS,
    HUNG_DISK;

    /** Returns what ends it. */
    Runnable inflict(RunContext stage, Machine victim) {
        if (this == HUNG_DISK) {
            Simulation.Pool disk = victim.threads().diskWorkers();
            disk.block();
            return disk::unblock;
        }
        MemoryNetwork network = stage.cluster().network;
        int delayMillis = stage.choices().between(2000, 4000);
        for (Machine other : stage.machines()) {
            switch (this) {
                case CUT_OUTBOUND -> network.cutOneWay(victim.host(), other.host());
                case CUT_INBOUND -> network.cutOneWay(other.host(), victim.host());
                case SLOW_LINKS -> network.slowOneWay(victim.host(), other.host(), delayMillis);
                default -> network.cut(victim.host(), other.host());
            }
        }
        return () -> stage.machines().forEach(other -> network.heal(victim.host(), other.host()));
    }
}
