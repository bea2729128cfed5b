package io.rookery.settings;

import static io.rookery.settings.TestSettings.broker;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rookery.runtime.MemoryDisk;
import io.rookery.runtime.Simulation;
import io.rookery.runtime.StartupException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DefaultLogDirectoryTest {
    private static final String HOME = "/home/ada";

    private final MemoryDisk disk = new MemoryDisk(new Simulation(1));

    @Test
    void aFolderWithOnlyALockIsNoReasonToUseTheTemporaryOne() throws IOException {
        put("/tmp/kafka-logs/.lock");

        BrokerSettings settings = broker().locateLogs(disk, HOME);

        assertThat(settings.logDirectories()).containsExactly(Path.of("/home/ada/rookery-data"));
        assertThat(settings.keepsLogsInTemporaryFolder()).isFalse();
    }

    @Test
    void dataInKafkasFolderStaysThereAndIsWarnedOf() throws IOException {
        put("/tmp/kafka-logs/meta.properties");

        BrokerSettings settings = broker().locateLogs(disk, "?").with(new StoredSettings(Map.of("a", "b"), Map.of()));

        assertThat(settings.logDirectories()).containsExactly(Path.of("/tmp/kafka-logs"));
        assertThat(settings.keepsLogsInTemporaryFolder()).isTrue();
    }

    @Test
    void dataInBothPlacesNeedsTheOperatorsWord() throws IOException {
        put("/tmp/kafka-logs/meta.properties");
        put("/home/ada/rookery-data/meta.properties");

        assertThatThrownBy(() -> broker().locateLogs(disk, HOME))
                .hasMessageContainingAll("both /tmp/kafka-logs and /home/ada/rookery-data", "Set log.dirs");
        assertThat(broker("log.dir=/data").locateLogs(disk, HOME).logDirectories())
                .containsExactly(Path.of("/data"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"?", "", "relative", "/home/a,b"})
    void aHomeThatIsNoFixedPlaceIsRefused(String home) {
        assertThatThrownBy(() -> broker().locateLogs(disk, home))
                .isInstanceOf(StartupException.class)
                .hasMessageContaining("Set log.dirs");
    }

    private void put(String file) throws IOException {
        disk.createDirectories(Path.of(file).getParent());
        disk.create(Path.of(file)).close();
    }
}
