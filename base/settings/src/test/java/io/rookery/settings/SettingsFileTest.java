package io.rookery.settings;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rookery.runtime.StartupException;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SettingsFileTest {
    @TempDir
    Path folder;

    @Test
    void readsAFileAsWindowsSavesItAndAppliesTheOverrides() throws IOException {
        Path file = Files.writeString(
                folder.resolve("server.properties"),
                "\uFEFFbroker.id = 4 \r\n# café\r\n  zookeeper.connect=localhost:2181\t\r\nlog.preallocate=TRUE\r\nnum.partitions=2\r\n");

        var settings = BrokerSettings.load(file, Map.of("num.partitions", "9"));

        assertThat(settings.get(ClusterSettings.BROKER_ID)).isEqualTo(4);
        assertThat(settings.zooKeeperConnect()).isEqualTo("localhost:2181");
        assertThat(settings.get(StorageSettings.PREALLOCATE)).isTrue();
        assertThat(settings.get(ClusterSettings.DEFAULT_PARTITIONS)).isEqualTo(9);
        assertThat(settings.warnings()).isEmpty();
    }

    @Test
    void saysWhyAFileCannotBeRead() throws IOException {
        assertRefused(folder.resolve("missing"), "no such file");
        assertRefused(Files.writeString(folder.resolve("wide"), "broker.id=1", StandardCharsets.UTF_16), "not UTF-8");
        assertRefused(Files.writeString(folder.resolve("escape"), "log.dirs=C:\\users"), "backslash");
        assertRefused(Files.writeString(folder.resolve("tab"), "log.dirs=C:\\temp"), "'C:<U+0009>emp'");
    }

    private static void assertRefused(Path file, String reason) {
        assertThatThrownBy(() -> BrokerSettings.load(file, Map.of()))
                .isInstanceOf(StartupException.class)
                .hasMessageContaining(reason);
    }
}
