package io.rookery.broker;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rookery.network.ConnectionLimits;
import io.rookery.runtime.OffHeapShares;
import io.rookery.runtime.ProcessLimits;
import io.rookery.settings.BrokerChanges;
import io.rookery.settings.BrokerDescriptions;
import io.rookery.settings.BrokerSettings;
import io.rookery.settings.StoredSettings;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ConnectionSettingsTest {
    private static final long DEFAULT_HEAP = 240L << 20;
    private static final String OUTSIDE_LIMIT = "listener.name.outside.max.connections";

    @ParameterizedTest
    @CsvSource({"1024, 427", "20000, 11286", "1048576, 24576"})
    void byDefaultConnectionsLeaveFilesForLogsAndHeapForWork(long files, int connections) {
        var capacity = new ProcessLimits(files, DEFAULT_HEAP);

        ConnectionLimits limits = new ComponentConfigs(settings(Map.of())).connections(capacity);

        assertThat(limits.total()).isEqualTo(connections);
        assertThat(limits.totalCure()).contains("file limit");
        assertThat(limits.reserve().brokersOnly()).isTrue();
        assertThat(files).isGreaterThan(limits.total() + limits.reserve().slots() + capacity.logFiles(10_000) + 150);
    }

    @ParameterizedTest
    @CsvSource({"1024, 512, 384, 192, 128", "256, 128, 96, 48, 32", "8192, 512, 3072, 256, 128"})
    void theBudgetsFollowTheDirectMemory(long direct, long heap, long receiving, long backlog, long cleaner) {
        var shares = new OffHeapShares(direct << 20, heap << 20);

        assertThat(shares.receiving()).isEqualTo(receiving << 20);
        assertThat(shares.backlog()).isEqualTo(backlog << 20);
        assertThat(new ComponentConfigs(settings(Map.of())).cleanerBytes(shares))
                .isEqualTo(cleaner << 20);
        assertThat(new ComponentConfigs(settings(Map.of("log.cleaner.dedupe.buffer.size", "200000000")))
                        .cleanerBytes(shares))
                .isEqualTo(200_000_000);
    }

    @Test
    void storedLimitsWinOverTheFilesAndAreDescribed() {
        BrokerSettings file = settings(Map.of(
                "listeners", "INSIDE://:1,OUTSIDE://:2",
                "listener.security.protocol.map", "INSIDE:PLAINTEXT,OUTSIDE:PLAINTEXT",
                "inter.broker.listener.name", "INSIDE",
                "max.connections.per.ip.overrides", " gateway : 200, ::1:5 ,"));
        Map<String, String> own = Map.of(OUTSIDE_LIMIT, "7", "max.connections.per.ip", "3");
        BrokerChanges.validate(Map.of(), own, stored -> file.with(new StoredSettings(stored, Map.of())));
        BrokerSettings settings =
                file.with(new StoredSettings(own, Map.of(OUTSIDE_LIMIT, "9", "max.connections", "50")));

        assertThat(new ComponentConfigs(settings).connections(new ProcessLimits(20_000, DEFAULT_HEAP)))
                .isEqualTo(ConnectionLimits.builder()
                        .total(50)
                        .totalCure("Close some, or raise max.connections")
                        .rates(new ConnectionLimits.Rates(Integer.MAX_VALUE, Map.of(), Set.of("INSIDE"), 10_000))
                        .perAddress(3)
                        .byAddress(Map.of("gateway", 200, "::1", 5))
                        .byListener(Map.of("OUTSIDE", 7))
                        .reserve(ConnectionLimits.Reserve.builder()
                                .slots(512)
                                .listeners(Set.of("INSIDE"))
                                .brokersOnly(false)
                                .build())
                        .build());
        assertThat(settings.stored().withoutEffect()).isEmpty();
        assertThat(BrokerDescriptions.ofBroker(settings))
                .filteredOn(description -> description.inForce().name().equals(OUTSIDE_LIMIT))
                .map(description -> description.inForce().value())
                .containsExactly("7");
    }

    @ParameterizedTest
    @CsvSource({
        "max.connections.per.ip, 0, nobody could connect",
        "max.connections.per.ip.overrides, gateway, HOST:COUNT",
        "max.connections.per.ip.overrides, gateway:9999999999, HOST:COUNT",
        "listener.name.outside.max.connections, -1, must be a whole number"
    })
    void aLimitThatCannotWorkIsRefusedInTheFileAndOnARunningBroker(String name, String text, String cause) {
        BrokerSettings file = settings(Map.of());

        assertThatThrownBy(() -> settings(Map.of(name, text))).hasMessageContainingAll(name, cause);
        assertThatThrownBy(() -> BrokerChanges.validate(
                        Map.of(), Map.of(name, text), stored -> file.with(new StoredSettings(stored, Map.of()))))
                .hasMessageContainingAll(name, cause);
    }

    private static BrokerSettings settings(Map<String, String> given) {
        Map<String, String> all = new HashMap<>(given);
        all.put("zookeeper.connect", "localhost:1");
        return BrokerSettings.of(all);
    }
}
