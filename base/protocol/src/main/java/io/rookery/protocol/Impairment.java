package io.rookery.protocol;

import java.util.Optional;
import java.util.stream.Stream;

/** Why a replica that is alive should not lead. They are in order of severity, the worst last. */
public enum Impairment {
    FULL_DISK(1, 1, "its disk is nearly full"),
    DAMAGED(2, 2, "its log is damaged"),
    SLOW(3, 3, "its disk or its network is too slow to commit writes"),
    CUT_OFF(4, 3, "it is cut off from the other replicas");

    private final byte id;
    private final int severity;
    private final String description;

    Impairment(int id, int severity, String description) {
        this.severity = severity;
        this.id = (byte) id;
        this.description = description;
    }

    /** Empty for one that only a later release knows. */
    public static Optional<Impairment> of(int id) {
        return Stream.of(values()).filter(reason -> reason.id == id).findFirst();
    }

    public byte id() {
        return id;
    }

    /** Above 0. A leader gives way only to a replica whose worst impairment is less severe than its own. */
    public int severity() {
        return severity;
    }

    /** To follow "as". */
    public String description() {
        return description;
    }

    /** A damaged replica still copies the tail as well as any, so the ISR loses nothing by keeping it. */
    public boolean leavesIsr() {
        return this != DAMAGED;
    }

    /** Whether followers cannot catch up with such a leader, so that it is no use to wait for one to join its ISR. */
    public boolean stopsReplication() {
        return this == SLOW || this == CUT_OFF;
    }
}
