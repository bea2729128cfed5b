package io.rookery.settings;

import static org.assertj.core.api.Assertions.assertThat;

import io.rookery.protocol.Endpoint;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.Test;

class PluginSettingsTest {
    @Test
    void aSecretIsHiddenWholeAlthoughAnotherIsPartOfIt() {
        BrokerSettings settings = with(
                "listener.name.out.plain.sasl.jaas.config",
                "com.example.Module required username=\"admin\" password=\"admin-4711\";");

        assertThat(PluginConfig.withoutSecrets(settings, "admin cannot bind with admin-4711 today"))
                .isEqualTo("[hidden] cannot bind with [hidden] today");
    }

    @Test
    void aListenersOwnPrincipalBuilderCannotBeSwappedWhileItExists() {
        String key = "listener.name.out.principal.builder.class";
        BrokerSettings before = with(key, "com.example.Teams");

        assertThat(ListenerChanges.objection(before, storing(before, key, "com.example.Other")))
                .hasValueSatisfying(objection -> assertThat(objection).contains("while it exists"));
    }

    @Test
    void aListenerThatWasOpenedWithoutAPrincipalBuilderIsOutdatedByOne() {
        BrokerSettings before = with("broker.id", "1");
        BrokerSettings after = storing(before, "principal.builder.class", "com.example.Teams");

        for (Endpoint listener : before.listeners()) {
            assertThat(before.securityOf(listener).actsAs(after.securityOf(listener)))
                    .isFalse();
        }
    }

    @Test
    void theScopeClaimIsNotSaidToHaveNoEffect() {
        assertThat(with("sasl.oauthbearer.scope.claim.name", "roles").warnings())
                .isEmpty();
    }

    private static BrokerSettings storing(BrokerSettings settings, String key, String text) {
        return settings.with(new StoredSettings(Map.of(key, text), Map.of()));
    }

    private static BrokerSettings with(String key, String text) {
        Map<String, String> file = new HashMap<>(Map.of(
                "zookeeper.connect", "localhost:2181",
                "listeners", "PLAINTEXT://localhost:9092,OUT://localhost:9093",
                "listener.security.protocol.map", "PLAINTEXT:PLAINTEXT,OUT:SASL_PLAINTEXT",
                "sasl.enabled.mechanisms", "PLAIN"));
        file.put(key, text);
        return BrokerSettings.of(file);
    }
}
