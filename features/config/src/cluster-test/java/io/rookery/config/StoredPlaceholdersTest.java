package io.rookery.config;

import static org.assertj.core.api.Assertions.assertThat;

import io.rookery.network.ClientSecurity;
import io.rookery.network.sasl.Plain;
import io.rookery.protocol.Address;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.SaslMechanism;
import io.rookery.protocol.message.DescribeConfigsRequest;
import io.rookery.protocol.message.IncrementalAlterConfigsRequest;
import io.rookery.protocol.message.IncrementalAlterConfigsResponse;
import io.rookery.protocol.message.RequestChannel;
import io.rookery.simulator.SimulatedClient;
import io.rookery.simulator.SimulatedCluster;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Whoever may alter settings must not learn from a broker what its providers can read. */
class StoredPlaceholdersTest {
    private static final String OWN = "listener.name.out.";

    private final SimulatedCluster cluster = new SimulatedCluster(2)
            .with("password.encoder.secret", "secret")
            .with("listener.security.protocol.map", "PLAINTEXT:PLAINTEXT,OUT:SASL_PLAINTEXT,TLS:SSL")
            .with("config.providers", "env")
            .with("config.providers.env.class", "org.apache.kafka.common.config.provider.EnvVarConfigProvider")
            .start(1);
    private final SimulatedClient client = cluster.newClient();

    @Test
    void aNewListenerTakesAPasswordFromAProviderAndNeverShowsIt() {
        String module = "org.apache.kafka.common.security.plain.PlainLoginModule required user_ann=\"${env:PATH}\";";

        assertThat(addListener(
                                "OUT",
                                Map.of(
                                        OWN + "sasl.enabled.mechanisms",
                                        "PLAIN",
                                        OWN + "plain.sasl.jaas.config",
                                        module))
                        .errorCode())
                .isEqualTo(ErrorCode.NONE);
        cluster.simulation.runFor(1000);

        var login = new ClientSecurity.Login(SaslMechanism.PLAIN, host -> Plain.client("ann", System.getenv("PATH")));
        RequestChannel ann = cluster.network
                .transport("user", cluster.simulation.newScheduler())
                .connect(
                        new Address(SimulatedCluster.host(1), 9093),
                        new ClientSecurity(Optional.empty(), Optional.of(login)),
                        "test",
                        30_000);
        var describe = DescribeConfigsRequest.builder()
                .resources(List.of(new DescribeConfigsRequest.Resource((byte) 4, "1", null)))
                .includeSynonyms(true);
        assertThat(cluster.simulation.resultOf(ann.send(describe.build(), 4)).toString())
                .contains(OWN + "plain.sasl.jaas.config")
                .doesNotContain(System.getenv("PATH"));
    }

    @ParameterizedTest
    @CsvSource({"ssl.keystore.location, could be read back", "ssl.keystore.key, The reason is withheld"})
    void aRefusalTellsNothingOfWhatWasRead(String key, String reason) {
        var refused = addListener("TLS", Map.of("listener.name.tls." + key, "${env:PATH}"));

        assertThat(refused.errorCode()).isEqualTo(ErrorCode.INVALID_REQUEST);
        assertThat(refused.errorMessage()).contains(reason).doesNotContain(System.getenv("PATH"));
    }

    private IncrementalAlterConfigsResponse.Result addListener(String name, Map<String, String> own) {
        Map<String, String> settings = new TreeMap<>(own);
        settings.put(
                "listeners",
                "PLAINTEXT://%1$s:%2$d,%3$s://%1$s:9093"
                        .formatted(SimulatedCluster.host(1), SimulatedCluster.PORT, name));
        var edits = settings.entrySet().stream()
                .map(entry -> new IncrementalAlterConfigsRequest.Config(entry.getKey(), (byte) 0, entry.getValue()))
                .toList();
        var resource = new IncrementalAlterConfigsRequest.Resource((byte) 4, "1", edits);
        return client.call(1, new IncrementalAlterConfigsRequest(List.of(resource), false))
                .responses()
                .get(0);
    }
}
