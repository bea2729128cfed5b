package io.rookery.coordinator.group;

import io.rookery.protocol.TopicPartition;
import java.util.List;
import java.util.stream.Stream;

/** A client of either protocol that behaves as a real one does. */
interface Participant {
    /** Sends its next request, unless it is waiting for an answer. */
    void step();

    void leave();

    List<TopicPartition> owned();

    /** Enough turns for any rebalance in these tests. */
    static void settle(Participant... clients) {
        for (int turn = 0; turn < 20; turn++) {
            Stream.of(clients).forEach(Participant::step);
        }
    }
}
