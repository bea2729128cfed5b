package io.rookery.settings;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rookery.runtime.StartupException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ConfigProvidersTest {
    private static final String PACKAGE = "org.apache.kafka.common.config.provider.";
    private static final String KEY_PASSWORD = "listener.name.plaintext.ssl.key.password";
    private static final String JAAS = "listener.name.other.plain.sasl.jaas.config";

    @TempDir
    Path folder;

    @BeforeEach
    void writeSecrets() throws IOException {
        Files.createDirectory(folder.resolve("open"));
        Files.writeString(folder.resolve("open/secrets"), "word=hunter2\nthreads=2\n");
        Files.writeString(folder.resolve("open/token"), "pa$s\\word\n");
        Files.writeString(folder.resolve("closed"), "word=hunter2");
    }

    @Test
    void eachBuiltInProviderFillsInAFile() {
        BrokerSettings settings = broker(
                "ssl.key.password=<${file:DIR/open/secrets:word}|${dir:DIR/open:token}>",
                "broker.rack=${env:PATH}",
                "num.partitions=${file:DIR/open/secrets:threads}");

        assertThat(settings.get(TlsSettings.KEY_PASSWORD)).contains("<hunter2|pa$s\\word\n>");
        assertThat(settings.get(ClusterSettings.RACK)).contains(System.getenv("PATH"));
        assertThat(settings.warnings()).isEmpty();
        assertThat(described(settings, "broker.rack")).isEqualTo("${env:PATH}");
        assertThat(described(settings, "num.partitions")).isEqualTo("2");
        assertThat(BrokerDescriptions.ofBroker(settings).toString()).doesNotContain("hunter2");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            broker.rack=${file:DIR/closed:word}            | outside the provider's allowed.paths
            broker.rack=${file:DIR/open/../closed:word}    | outside the provider's allowed.paths
            broker.rack=${dir:DIR/open:../closed}          | no such value
            broker.rack=${file:DIR/open/secrets:other}     | no such value
            broker.rack=${file:DIR/open/missing:word}      | no such file
            broker.rack=${file:DIR/open:word}              | no such file
            broker.rack=${env:HOME}                        | allowlist.pattern
            broker.rack=${env:a:PATH}                      | has no path
            broker.rack=${bare:a}                          | config.providers.bare.class
            ssl.key.password=${other:a}                    | declare its provider
            num.partitions=${file:DIR/open/secrets:word}   | what its config provider gives is not
            """)
    void aPlaceholderThatGivesNoSoundValueStopsTheStartWithoutShowingAny(String line, String reason) {
        assertThatThrownBy(() -> broker(line))
                .isInstanceOf(StartupException.class)
                .hasMessageContaining(reason)
                .hasMessageNotContaining("hunter2");
    }

    @Test
    void aFileThatWindowsHasSavedGivesTheSameValue() throws IOException {
        Files.writeString(folder.resolve("open/secrets"), "\uFEFFword=hunter2\r\nthreads=2\r\n");

        assertThat(broker("ssl.key.password=${file:DIR/open/secrets:word}").get(TlsSettings.KEY_PASSWORD))
                .contains("hunter2");
    }

    @Test
    void aStoredSecretIsReadAgainWhenItIsSetAgain() throws IOException {
        BrokerSettings file = broker();
        BrokerSettings first = withSecret(file, "${file:DIR/open/secrets:word}", 1);
        Files.writeString(folder.resolve("open/secrets"), "word=rotated");

        assertThat(file.with(first.stored()).forListener("plaintext", TlsSettings.KEY_PASSWORD))
                .contains(Optional.of("hunter2"));
        assertThat(withSecret(file, "${file:DIR/open/secrets:word}", 2)
                        .forListener("plaintext", TlsSettings.KEY_PASSWORD))
                .contains(Optional.of("rotated"));
        assertThat(first.fillsInStoredSettings()).isTrue();
        assertThat(withSecret(file, "${file:DIR/closed:word}", 3).missedStoredSettings())
                .containsExactly(KEY_PASSWORD);
    }

    @Test
    void whatKafkaStoredIsFilledInButNeverShown() {
        String threads = located("${file:DIR/open/secrets:threads}");
        String word = located("${file:DIR/open/secrets:word}");
        BrokerSettings settings = broker().with(new StoredSettings(
                Map.of("log.cleaner.threads", threads, "sasl.kerberos.kinit.cmd", word),
                Map.of("log.retention.ms", word)));

        assertThat(settings.get(RetentionSettings.CLEANER_THREADS)).isEqualTo(2);
        assertThat(settings.get(RetentionSettings.RETENTION_MS)).isEqualTo(-1);
        assertThat(described(settings, "log.cleaner.threads")).isEqualTo(threads);
        assertThat(settings.storedProblems())
                .singleElement()
                .asString()
                .contains("log.retention.ms")
                .doesNotContain("hunter2");
        assertThat(BrokerDescriptions.ofBroker(settings) + " " + BrokerDescriptions.ofCluster(settings))
                .doesNotContain("hunter2");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            advertised.listeners      | PLAINTEXT://${env:PATH}:9092 | could be read back
            log.retention.ms          | ${env:PATH}                  | could be read back
            sasl.kerberos.kinit.cmd   | ${later:PATH}                | could be read back
            config.providers          | other                        | only a broker's server.properties
            config.providers.env.param.allowlist.pattern | .*        | only a broker's server.properties
            """)
    void aClientStoresNoPlaceholderInWhatCanBeReadBackAndNoProvider(String name, String text, String reason) {
        BrokerSettings file = broker();

        assertThatThrownBy(() -> BrokerChanges.validate(
                        Map.of(), Map.of(name, text), own -> file.with(new StoredSettings(own, Map.of()))))
                .hasMessageContaining(reason);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            a.M required username="a" password="${env:PATH}" user_b = "${dir:/a/b:c}"; | true
            ${env:PATH} required;                                                      | false
            a.M required url="http://example/${env:PATH}";                             | false
            a.M required user_${env:PATH}="a";                                         | false
            a.M required url='http://example/ password="${env:PATH}"';                 | false
            a.M required url="http://example/\\" password="${env:PATH}";               | false
            a.M required url=/* password=*/"${env:PATH}";                              | false
            """)
    void inALoginModuleAClientMayFillInOnlyPasswords(String text, boolean allowed) {
        assertThat(broker().objectionToSecret(JAAS, text).isEmpty()).isEqualTo(allowed);
    }

    private BrokerSettings withSecret(BrokerSettings file, String text, int seed) {
        String stored = StoredPasswords.encrypt(file, KEY_PASSWORD, located(text), new Random(seed));
        return file.with(new StoredSettings(Map.of(KEY_PASSWORD, stored), Map.of()));
    }

    private static String described(BrokerSettings settings, String name) {
        return BrokerDescriptions.ofBroker(settings).stream()
                .filter(setting -> setting.name().equals(name))
                .findFirst()
                .orElseThrow()
                .inForce()
                .value();
    }

    private String located(String text) {
        return text.replace("DIR", folder.toString());
    }

    private BrokerSettings broker(String... lines) {
        Stream<String> providers = Stream.of(
                "zookeeper.connect=localhost:2181",
                "password.encoder.secret=secret",
                "config.providers=file, dir, env, bare",
                "config.providers.file.class=" + PACKAGE + "FileConfigProvider",
                "config.providers.file.param.allowed.paths=DIR/open",
                "config.providers.dir.class=" + PACKAGE + "DirectoryConfigProvider",
                "config.providers.env.class=" + PACKAGE + "EnvVarConfigProvider",
                "config.providers.env.param.allowlist.pattern=PA.*");
        return BrokerSettings.of(Stream.concat(providers, Stream.of(lines))
                .map(line -> located(line).split("=", 2))
                .collect(Collectors.toMap(sides -> sides[0], sides -> sides[1])));
    }
}
