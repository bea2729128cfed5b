package io.rookery.coordinator.membership;

import io.rookery.settings.Setting;

/** The least time between two assignments of a group, so that members who come or go together cause only one. */
public final class AssignmentInterval {
    private final GroupHost host;
    private final Setting<Integer> length;
    private boolean running;
    private long startMillis;

    public AssignmentInterval(GroupHost host, Setting<Integer> length) {
        this.host = host;
        this.length = length;
    }

    /** An assignment has just been made. */
    public void start() {
        running = true;
        startMillis = host.clock().monotonicMillis();
    }

    /** The next assignment must not wait. */
    public void end() {
        running = false;
    }

    public boolean isOver() {
        return millisLeft() <= 0;
    }

    /** The heartbeat interval for a member that waits for the next assignment. */
    public int shorten(int heartbeatMillis) {
        return isOver() ? heartbeatMillis : (int) Math.max(1, Math.min(heartbeatMillis, millisLeft()));
    }

    private long millisLeft() {
        return running
                ? startMillis + host.settings().get(length) - host.clock().monotonicMillis()
                : 0;
    }
}
