package io.rookery.settings;

import static io.rookery.settings.TestSettings.broker;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rookery.protocol.Address;
import io.rookery.runtime.MemoryDisk;
import io.rookery.runtime.Simulation;
import io.rookery.runtime.StartupException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class BrokerSettingsTest {
    private static final String SECURED =
            ";listeners=SASL_SSL://:1;security.inter.broker.protocol=SASL_SSL;zookeeper.ssl.client.enable=true";

    @Test
    void onlyPluginsThatWouldBeUsedAreNamed() {
        var settings = secured(String.join(
                ";",
                "authorizer.class.name=a.Rules",
                "sasl.enabled.mechanisms=PLAIN",
                "metric.reporters=org.apache.kafka.common.metrics.JmxReporter",
                "principal.builder.class=org.apache.kafka.common.security.authenticator.DefaultKafkaPrincipalBuilder",
                "listener.name.sasl_ssl.plain.sasl.server.callback.handler.class=a.Directory",
                "listener.name.sasl_ssl.oauthbearer.sasl.server.callback.handler.class=a.Unused"));

        assertThat(NamedPlugin.allIn(settings))
                .extracting(NamedPlugin::className)
                .containsExactly("a.Rules", "a.Directory");
    }

    @Test
    void keysThatOnlyAPluginKnowsAreNoErrorButMisspeltOnesStillAre() {
        var settings =
                secured("authorizer.class.name=a.Rules;authorizer.url=a;sasl.ldap.url=a;opa.url=a;num.partition=2");

        assertThat(settings.keysForPlugins()).containsExactly("authorizer.url", "opa.url", "sasl.ldap.url");
        assertThat(settings.warnings()).singleElement().asString().contains("num.partitions");
        assertThatThrownBy(() -> secured("authorizer.class.name=a.Rules;ssl.client.aut=required"))
                .hasMessageContaining("ssl.client.auth");
        assertThatThrownBy(() -> secured("metric.reporters=a.Reporter;authorizer.class=a.Rules"))
                .hasMessageContaining("might be open");
    }

    @Test
    void defaultsAreKafkas() {
        var settings = broker();

        assertThat(settings.get(ClusterSettings.BROKER_ID)).isEqualTo(-1);
        assertThat(settings.get(ClusterSettings.RACK)).isEmpty();
        assertThat(settings.get(ZooKeeperSettings.CONNECTION_TIMEOUT_MS)).isEqualTo(18_000);
        assertThat(settings.get(StorageSettings.SEGMENT_MS)).isEqualTo(604_800_000);
        assertThat(settings.get(GroupSettings.CONSUMER_ASSIGNORS)).containsExactly("uniform", "range");
        assertThat(settings.get(NetworkSettings.EVENT_LOOPS))
                .isEqualTo(Math.max(1, Runtime.getRuntime().availableProcessors() - 1));
        assertThat(settings.locateLogs(new MemoryDisk(new Simulation(1)), "/home/ada")
                        .logDirectories())
                .containsExactly(Path.of("/home/ada/rookery-data"));
        assertThat(settings.listeners()).hasToString("[PLAINTEXT://:9092]").isEqualTo(settings.advertisedListeners());
        assertThat(settings.interBrokerListener()).isEqualTo("PLAINTEXT");
        assertThat(settings.controlPlaneListener()).isEmpty();
        assertThat(settings.warnings()).isEmpty();
    }

    @Test
    void theStrongestSynonymWinsAndIsConvertedToTheSettingsUnit() {
        assertThat(broker("log.roll.hours=2").get(StorageSettings.SEGMENT_MS)).isEqualTo(7_200_000);
        assertThat(broker("log.roll.hours=2", "log.roll.ms=5").get(StorageSettings.SEGMENT_MS))
                .isEqualTo(5);
        assertThat(broker("log.retention.hours=-1").get(RetentionSettings.RETENTION_MS))
                .isEqualTo(-1);
        assertThat(broker("log.retention.hours=1", "log.retention.minutes=2").get(RetentionSettings.RETENTION_MS))
                .isEqualTo(120_000);
        assertThat(broker("log.dir=/a", "log.dirs=/b, /c,").logDirectories())
                .containsExactly(Path.of("/b"), Path.of("/c"));
        assertThat(broker("node.id=7").get(ClusterSettings.BROKER_ID)).isEqualTo(7);
        assertThat(broker("zookeeper.session.timeout.ms=400").get(ZooKeeperSettings.CONNECTION_TIMEOUT_MS))
                .isEqualTo(400);
    }

    @Test
    void parsesSeveralListeners() {
        var settings = broker(
                "listeners=outside://0.0.0.0:9092, Inside://[::1]:9092,CONTROL://:0",
                "advertised.listeners=OUTSIDE://example.org:19092,INSIDE://[::1]:9092,CONTROL://localhost:0",
                "listener.security.protocol.map=OUTSIDE:plaintext, inside : PLAINTEXT,CONTROL:PLAINTEXT,UNUSED:SSL",
                "inter.broker.listener.name=inside",
                "control.plane.listener.name=control");

        assertThat(settings.listeners()).hasToString("[OUTSIDE://0.0.0.0:9092, INSIDE://[::1]:9092, CONTROL://:0]");
        assertThat(settings.advertisedListeners().get(0).address()).isEqualTo(new Address("example.org", 19_092));
        assertThat(settings.interBrokerListener()).isEqualTo("INSIDE");
        assertThat(settings.controlPlaneListener()).contains("CONTROL");
    }

    @Test
    void takesSeveralZooKeeperServersAndAChroot() {
        assertThat(broker("zookeeper.connect=a:2181, b,[::1]:65535/kafka/main").zooKeeperConnect())
                .isEqualTo("a:2181,b,[::1]:65535/kafka/main");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            num.partitions=0                       | num.partitions is '0', but it must be a whole number from 1 to 2147483647.
            log.segment.bytes=1GB                  | log.segment.bytes is '1GB', but it must be a whole number from 14
            log.roll.ms=9;log.roll.hours=soon      | log.roll.hours is 'soon'
            log.retention.ms=0                     | at least 1, or -1
            delete.topic.enable=yes                | true or false
            compression.type=GZIP                  | one of producer, uncompressed, gzip, snappy, lz4, zstd
            log.dirs=                              | log.dirs is ''
            log.dirs=/a,/b/../a                    | names /a twice
            zookeeper.connect=                     | zookeeper.connect is not set
            zookeeper.connect=a:65536              | must be host:port
            zookeeper.connect=a:2181/x,b:2181/x    | must be host:port
            broker.id=1001                         | at most reserved.broker.max.id, which is 1000
            broker.id.generation.enable=false      | at least 0
            broker.id=1;node.id=2                  | they are one setting
            replica.lag.time.max.ms=100            | replica.fetch.wait.max.ms is 500, but it must be at most
            listeners=                             | listeners is empty
            listeners=localhost:9092               | NAME://host:port
            listeners=PLAINTEXT://:99999           | up to 65535
            listeners=OTHER://:9092                | Add OTHER:PLAINTEXT
            listeners=PLAINTEXT://0.0.0.0:9092     | Set advertised.listeners
            listeners=PLAINTEXT://:1,plaintext://:2 | names PLAINTEXT twice
            sasl.enabled.mechanisms=PLAIN,CRAM-MD5 | sasl.enabled.mechanisms is 'PLAIN,CRAM-MD5'
            sasl.enabled.mechanisms=OAUTHBEARER;sasl.oauthbearer.jwks.endpoint.url=ftp://a/keys | an https, http or file URL
            sasl.enabled.mechanisms=OAUTHBEARER;sasl.oauthbearer.expected.isuer=a | the nearest is sasl.oauthbearer.expected.issuer
            listener.name.a.plain.sasl.server.callback.handler.class=no class | the full name of a plug-in's class
            listener.name.a.ssl.client.aut=required | the nearest is ssl.client.auth
            ssl.enabled.protocols=TLSv1.1          | TLSv1.2 or TLSv1.3
            ssl.principal.mapping.rules=RULE:a/$1/ | RULE:pattern/replacement/
            listeners=A://:1,B://:1;listener.security.protocol.map=A:PLAINTEXT,B:PLAINTEXT | uses port 1 twice
            advertised.listeners=A://a:1;listener.security.protocol.map=A:PLAINTEXT,PLAINTEXT:PLAINTEXT | may only name the listeners: PLAINTEXT
            listener.security.protocol.map=PLAINTEXT | a colon
            inter.broker.listener.name=INSIDE      | one of the advertised listeners: PLAINTEXT
            security.inter.broker.protocol=SSL     | is 'SSL', but it must be one of the advertised listeners
            inter.broker.listener.name=PLAINTEXT;security.inter.broker.protocol=PLAINTEXT | both set
            control.plane.listener.name=PLAINTEXT  | must differ
            process.roles=broker                   | KRaft
            remote.log.storage.system.enable=true  | tiered storage
            """)
    void aWrongValueStopsTheStart(String lines, String message) {
        String needing = lines.matches("(ssl|sasl|listener\\.name)\\..*") ? SECURED : "";

        assertThatThrownBy(() -> broker((lines + needing).split(";")))
                .isInstanceOf(StartupException.class)
                .hasMessageContaining(message);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "SSL.key.password",
                "authorizer.class",
                "Authorizer.class.name",
                "authorizer.zookeeper.url",
                "ssl.provider",
                "sasl.login.class",
                "listener.name.inside.ssl.engine.factory.class",
                "zookeeper.ssl.client.enabled",
                "zookeeper.ssl.keyStore.password",
                "zookeeper.set.acls",
                "Create.topic.policy.class.name",
                "principal.builders.class"
            })
    void aSecuritySettingStopsTheStartWithoutShowingItsValue(String key) {
        assertThatThrownBy(() -> secured(key + "=hunter2"))
                .isInstanceOf(StartupException.class)
                .hasMessageContaining(key)
                .hasMessageNotContaining("hunter2");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"zookeeper.metadata.migration.enable=False", "authorizer.zookeeper.session.timeout.ms=9000"})
    void aSecuritySettingThatAsksForNothingOnlyWarns(String line) {
        assertThat(broker(line).warnings()).singleElement().asString().contains("does not honour");
    }

    @ParameterizedTest
    @ValueSource(strings = {"ssl.protocol=TLSv1.2", "sasl.kerberos.ticket.renew.jitter=0.1"})
    void aSecuritySettingWithoutEffectOnlyWarns(String line) {
        assertThat(broker(line).warnings()).singleElement().asString().contains("no effect");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "sasl.jaas.config",
                "listener.name.plaintext.sasl.jaas.config",
                "listener.name.misspelt.plain.sasl.jaas.config",
                "listener.name.misspelt.ssl.key.password"
            })
    void aSecretThatReachesNoListenerIsWarnedOfButNeverShown(String key) {
        var settings = broker(key + "=hunter2");

        assertThat(settings.warnings()).singleElement().asString().contains(key).doesNotContain("hunter2");
        assertThat(BrokerDescriptions.ofBroker(settings).toString())
                .contains(key)
                .doesNotContain("hunter2");
    }

    @Test
    void aPlaceholderInAnySecretStopsTheStartWithoutBeingShown() {
        List<String> secrets = SettingCatalog.BROKER_KEYS.values().stream()
                .filter(key -> key.type().dataType() == DataType.PASSWORD)
                .map(SettingKey::name)
                .collect(Collectors.toCollection(ArrayList::new));
        secrets.add("listener.name.plaintext.plain.sasl.jaas.config");

        assertThat(secrets)
                .contains("ssl.key.password", "zookeeper.ssl.keystore.password")
                .allSatisfy(key -> assertThatThrownBy(() -> broker(key + "=a${file:hunter2:key}"))
                        .isInstanceOf(StartupException.class)
                        .hasMessageContainingAll(key, "placeholder", "Write the secret in its place")
                        .hasMessageNotContaining("hunter2"));
        assertThat(broker("ssl.key.password=$a{b}${").get(TlsSettings.KEY_PASSWORD))
                .contains("$a{b}${");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "sasl.mechanism.inter.broker.protocol=",
                "ssl.keystore.type=",
                "ssl.client.aut=required",
                "ssl.provider=hunter2",
                "sasl.enabled.mechanisms=CRAM-MD5",
                "listener.name.outside.sasl.login.class=com.example.Login",
                "zookeeper.ssl.protocol=",
                "zookeeper.ssl.keystore.filename=hunter2",
                "log.message.format.version="
            })
    void whatAnOpenBrokerDoesNotUseOnlyWarns(String line) {
        assertThat(broker(line).warnings())
                .singleElement()
                .asString()
                .contains(line.split("=")[0])
                .doesNotContain("hunter2");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "ssl.keystore.filename=broker.jks",
                "ssl.key.credentials=file",
                "ssl.keystore.credentials=file",
                "ssl.truststore.credentials=file",
                "ssl.truststore.type=",
                "sasl.oauthbearer.jwks.endpoint.url=a",
                "sasl.login.refresh.window.factor=2",
                "sasl.server.callback.handler.class=",
                "ssl.truststore.filename=trust.jks;ssl.truststore.location=/trust.jks;ssl.client.auth=required",
                "ssl.keystore.type=;listener.name.sasl_ssl.ssl.keystore.type=PEM",
                "sasl.kerberos.principal.to.local.rules=none;sasl.enabled.mechanisms=PLAIN"
            })
    void whatLeavesNoSecuredListenerWeakerOnlyWarns(String lines) {
        assertThat(secured(lines).warnings()).singleElement().asString().contains(lines.split("=")[0]);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "ssl.truststore.filename=trust.jks;ssl.client.auth=required",
                "ssl.truststore.locaton=/trust.jks",
                "ssl.keystore.type=",
                "sasl.mechanism.inter.broker.protocol=",
                "sasl.enabled.mechanism=PLAIN"
            })
    void whatASecuredListenerNeedsStopsTheStart(String lines) {
        assertThatThrownBy(() -> secured(lines))
                .isInstanceOf(StartupException.class)
                .hasMessageContaining(lines.split("=")[0]);
    }

    @Test
    void warnsOnceOfEachKeyWithoutEffect() {
        var settings = broker(
                "num.partitons=3",
                "num.io.threads=8",
                "log.message.format.version=2.8",
                "segment.ms=1",
                "bad\nkey=hunter2");

        assertThat(settings.warnings())
                .hasSize(5)
                .noneMatch(line -> line.contains("\n") || line.contains("hunter2"))
                .contains(
                        "Ignoring 'num.partitons': a broker has no such setting. The nearest is num.partitions.",
                        "Ignoring 'segment.ms': a broker has no such setting. The nearest is log.roll.ms.",
                        "Ignoring 'num.io.threads': it has no effect on Rookery.",
                        "Ignoring 'log.message.format.version': it has no effect on Rookery.");
    }

    @Test
    void describesEachKeyWithItsSource() {
        assertThat(BrokerDescriptions.ofBroker(broker("num.partitions=3")))
                .extracting(SettingDescription::inForce)
                .contains(
                        new SettingValue("num.partitions", "3", SettingSource.STATIC_BROKER),
                        new SettingValue("log.roll.ms", null, SettingSource.DEFAULT),
                        new SettingValue("log.roll.hours", "168", SettingSource.DEFAULT));
    }

    private static BrokerSettings secured(String lines) {
        return broker((lines + SECURED).split(";"));
    }

    @Test
    void noTlsVersionsMeansTheDefaultOnes() {
        assertThat(broker("ssl.enabled.protocols=").get(TlsSettings.ENABLED_PROTOCOLS))
                .containsExactly("TLSv1.2", "TLSv1.3");
    }

    @ParameterizedTest
    @CsvSource({"num.io.threads, 3, 4, 16", "num.network.threads, 7, 1, 6", "background.threads, 4, 5, 20"})
    void aNumberOfThreadsChangesOnlyAsFarAsKafkaLetsIt(String name, String refused, String least, String most) {
        BrokerSettings file = broker();
        Consumer<String> change = text -> BrokerChanges.validate(
                Map.of(), Map.of(name, text), stored -> file.with(new StoredSettings(Map.of(), stored)));

        change.accept(least);
        change.accept(most);
        assertThatThrownBy(() -> change.accept(refused)).hasMessageContaining("between " + least + " and " + most);
    }

    @Test
    void aPlaceholderInAStoredPasswordIsMissed() {
        String name = "listener.name.plaintext.ssl.keystore.password";
        BrokerSettings file = broker("password.encoder.secret=secret");
        String stored = PasswordEncoder.encode(
                "${file:/secrets:key}", "secret", file.get(TlsSettings.ENCODER_CIPHER), new Random(1));

        assertThat(file.with(new StoredSettings(Map.of(name, stored), Map.of())).missedStoredSettings())
                .containsExactly(name);
    }
}
