package io.rookery.cli.client;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Instant;
import org.junit.jupiter.api.Test;

class PositionTest {
    private final Position.Converter converter = new Position.Converter();

    @Test
    void readsEachForm() {
        assertThat(converter.convert("Start")).isEqualTo(Position.Edge.START);
        assertThat(converter.convert("007")).isEqualTo(new Position.Offset(7));
        assertThat(converter.convert("2026-01-31 10:00+01:00"))
                .isEqualTo(new Position.Time(Instant.parse("2026-01-31T09:00:00Z")));
    }

    @Test
    void anAgeCountsBackFromNow() {
        Instant before = Instant.now().minusMillis(1);
        var position = (Position.Time) converter.convert("15m");

        assertThat(position.time().plusSeconds(900)).isBetween(before, Instant.now());
    }

    @Test
    void aTimeBefore1970IsNotTakenForTheEnd() {
        assertThat(converter.convert("1969-12-31T23:59:59.999Z")).isEqualTo(new Position.Time(Instant.EPOCH));
    }
}
