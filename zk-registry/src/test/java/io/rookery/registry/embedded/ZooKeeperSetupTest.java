package io.rookery.registry.embedded;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rookery.runtime.StartupException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.OptionalInt;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ZooKeeperSetupTest {
    @TempDir
    Path directory;

    @Test
    void aMemberKeepsTheNumberOfItsFirstStart() {
        assertThat(ZooKeeperSetup.prepare(ensemble(), OptionalInt.of(2)).isDistributed())
                .isTrue();

        assertThat(ZooKeeperSetup.prepare(ensemble(), OptionalInt.of(2)).getServerId())
                .isEqualTo(2);
        assertThat(ZooKeeperSetup.prepare(ensemble(), OptionalInt.empty()).getServerId())
                .isEqualTo(2);
        assertThatThrownBy(() -> ZooKeeperSetup.prepare(ensemble(), OptionalInt.of(3)))
                .hasMessageContaining("the data of member 2, not 3");
    }

    @Test
    void aNumberOutsideTheEnsembleIsRefusedAndNotKept() {
        assertThatThrownBy(() -> ZooKeeperSetup.prepare(ensemble(), OptionalInt.of(4)))
                .hasMessageContaining("no member 4");
        assertThat(directory).isEmptyDirectory();
    }

    @ParameterizedTest
    @CsvSource({
        "dataDir, ' ', Set dataDir",
        "clientPort, many, whole number",
        "tickTime, 2000, myid",
        "dynamicConfigFile, members.cfg, does not support dynamicConfigFile",
        "reconfigEnabled, true, does not support reconfigEnabled",
        "admin.enableServer, TRUE, does not support admin.enableServer"
    })
    void saysWhatIsWrong(String name, String value, String message) {
        Map<String, String> settings = ensemble();
        settings.put(name, value);

        assertThatThrownBy(() -> ZooKeeperSetup.prepare(settings, OptionalInt.empty()))
                .isInstanceOf(StartupException.class)
                .hasMessageContaining(message);
    }

    private Map<String, String> ensemble() {
        return new HashMap<>(Map.of(
                "dataDir", directory + " ",
                "clientPort", "2181",
                "initLimit", "10",
                "syncLimit", "5",
                "server.1", "127.0.0.1:2881:3881",
                "server.2", "127.0.0.1:2882:3882",
                "server.3", "127.0.0.1:2883:3883"));
    }
}
