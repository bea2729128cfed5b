package io.rookery.it;

import static org.assertj.core.api.Assertions.assertThat;

import io.rookery.broker.embedded.LocalCluster;
import io.rookery.it.harness.Children;
import io.rookery.it.harness.Ports;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class AdvertisedAddressIT {
    @Test
    void aClusterThatAdvertisesTheWrongAddressIsToldApartFromNoCluster(@TempDir Path folder) throws IOException {
        int port = Ports.free(2);
        String real = Ports.HOST + ":" + port;
        String wrong = Ports.HOST + ":" + (port + 1);
        Path data = folder.resolve("data");
        try (var children = new Children(folder)) {
            try (var cluster = LocalCluster.start(data, 1, port, Map.of())) {
                children.rookery("topic", "create", "any", "--bootstrap-server", cluster.bootstrapServers())
                        .result();
            }
            Map<String, String> settings = Map.of(
                    "listeners", "OUTSIDE://" + real + ",PLAINTEXT://" + Ports.HOST + ":0",
                    "advertised.listeners", "OUTSIDE://" + wrong + ",PLAINTEXT://" + Ports.HOST + ":0",
                    "listener.security.protocol.map", "OUTSIDE:PLAINTEXT,PLAINTEXT:PLAINTEXT");
            try (var cluster = LocalCluster.start(data, 1, port, settings)) {
                assertThat(children.rookery("topic", "list", "--bootstrap-server", real)
                                .complaint())
                        .contains(real + " answers", cluster.bootstrapServers(), "advertised.listeners");
            }
        }
    }
}
