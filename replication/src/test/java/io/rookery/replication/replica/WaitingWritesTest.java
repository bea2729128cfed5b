package io.rookery.replication.replica;

import static org.assertj.core.api.Assertions.assertThat;

import io.rookery.protocol.ErrorCode;
import org.junit.jupiter.api.Test;

class WaitingWritesTest {
    private final WaitingWrites waiting = new WaitingWrites();

    @Test
    void writesAreTakenInOrderOfOffsetAndOnlyOnce() {
        var later = waiting.add(20);
        var resent = waiting.add(10);
        var unreplicated = waiting.add(21);

        assertThat(waiting.takeUpTo(9)).isEmpty();
        assertThat(waiting.takeUpTo(20)).containsExactly(resent, later);
        assertThat(waiting.takeAll()).containsExactly(unreplicated);
    }

    @Test
    void writesThatTimedOutDoNotPileUp() {
        waiting.add(10).complete(ErrorCode.REQUEST_TIMED_OUT);
        var next = waiting.add(20);

        assertThat(waiting.takeAll()).containsExactly(next);
    }
}
