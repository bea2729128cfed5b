package io.rookery.cli.acl;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import picocli.CommandLine;

class AclSpellingsTest {
    @ParameterizedTest
    @CsvSource({"::1, 0:0:0:0:0:0:0:1", "127.0.0.1, 127.0.0.1", "*, *", "localhost, localhost"})
    void removeLooksForAHostAsItWasStored(String typed, String stored) {
        var remove = CommandLine.populateCommand(new AclRemoveCommand(), "alice", "--host", typed);

        assertThat(remove.host).isEqualTo(stored);
    }
}
