package io.rookery.network.netty;

import static org.assertj.core.api.Assertions.assertThat;

import io.rookery.network.ConnectionLimits;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ConnectionRatesTest {
    private long nowMillis;
    private final ConnectionRates rates = new ConnectionRates(() -> nowMillis);

    @Test
    void anAddressIsTurnedAwayBeyondItsBurstAndOthersAreNot() {
        rates.limitAddresses(Map.of("10.0.0.1", 1), 2);

        assertThat(admitted("10.0.0.1")).isEqualTo(10);
        assertThat(admitted("10.0.0.2")).isEqualTo(20);
        nowMillis += 3000;
        assertThat(admitted("10.0.0.1")).isEqualTo(3);
    }

    @Test
    void aListenerPausesOverItsRateOrTheTotalButTheBrokersOwnIsExempt() {
        rates.limit(new ConnectionLimits.Rates(4, Map.of("SLOW", 2), Set.of("BROKERS"), 1000));

        assertThat(Stream.of("SLOW", "SLOW", "SLOW", "OTHER", "OTHER", "BROKERS")
                        .map(rates::pauseAfter))
                .containsExactly(0L, 0L, 500L, 0L, 250L, 0L);
    }

    @Test
    void aRateOfZeroStillLetsOneInEachSecond() {
        rates.limit(new ConnectionLimits.Rates(0, Map.of(), Set.of(), 1000));

        assertThat(rates.pauseAfter("ANY")).isEqualTo(ConnectionRates.LONGEST_PAUSE_MILLIS);
    }

    private long admitted(String host) {
        return IntStream.range(0, 100).filter(attempt -> rates.admits(host)).count();
    }
}
