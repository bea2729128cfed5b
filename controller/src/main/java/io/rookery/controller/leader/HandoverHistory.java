package io.rookery.controller.leader;

import io.rookery.protocol.Impairment;
import io.rookery.protocol.TopicPartition;
import io.rookery.runtime.Clock;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;

/** The hand-overs that a broker has made in all its controller epochs. Any thread may use it. */
public final class HandoverHistory {
    private static final int KEPT = 100;

    private final Clock clock;
    private final Deque<Handover> recent = new ArrayDeque<>();
    private long count;

    public HandoverHistory(Clock clock) {
        this.clock = clock;
    }

    /** The latest first. */
    public synchronized List<Handover> recent() {
        return List.copyOf(recent);
    }

    public synchronized long count() {
        return count;
    }

    synchronized void add(TopicPartition partition, int from, int to, Impairment reason) {
        count++;
        recent.addFirst(new Handover(clock.wallMillis(), partition, from, to, reason));
        if (recent.size() > KEPT) {
            recent.removeLast();
        }
    }
}
