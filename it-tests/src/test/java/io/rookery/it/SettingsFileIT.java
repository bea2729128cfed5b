package io.rookery.it;

import static org.assertj.core.api.Assertions.assertThat;

import io.rookery.it.harness.KafkaSettings;
import io.rookery.it.harness.OddValues;
import io.rookery.runtime.StartupException;
import io.rookery.settings.BrokerDescriptions;
import io.rookery.settings.BrokerSettings;
import io.rookery.settings.StoredPasswords;
import io.rookery.settings.StoredSettings;
import io.rookery.settings.TlsSettings;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Compares the reading of server.properties with Kafka 3.9's, for each of its keys. */
class SettingsFileIT {
    private static final Map<String, String> FILE = Map.of("zookeeper.connect", "127.0.0.1:1");
    private static final KafkaSettings KAFKA = new KafkaSettings(FILE);

    /** Kafka's parser takes these values. They ask for what Rookery lacks, or nothing can work with them. */
    private static final Pattern REFUSED = Pattern.compile(String.join(
            "|",
            "(authorizer.class.name|replica.selector.class|zookeeper.clientCnxnSocket|security.providers)=.*",
            "remote.log.storage.system.enable=true",
            "metric.reporters=(\\h.*|.*\\h)",
            "group.consumer.assignors=|zookeeper.connect=(\\h.*|.*\\h)?",
            "(.*\\.(timeout|interval|backoff)\\.ms|offset.metadata.max.bytes|socket\\..*\\.buffer.bytes)=(-\\d|0)",
            "group.max.session.timeout.ms=\\d\\d?|group.min.session.timeout.ms=\\d{7}",
            "num.replica.fetchers=(-\\d|0)|default.replication.factor=(-\\d|0|\\d{7})",
            ".*=NaN|.*load.factor=(-1.0|1.5|Infinity)|.*io.max.bytes.per.second=(-.*|0.0)"));

    @Test
    void aLineThatKafkaTakesStopsNoStart() {
        var random = new Random(Long.getLong("seed", 1));
        List<String> faults = new ArrayList<>();
        assertThat(KAFKA.readFile("num.partitions", " +2")).contains("2");

        KAFKA.brokerKeys()
                .forEach((key, type) -> OddValues.of(key, type).stream()
                        .flatMap(text -> Stream.of(text, OddValues.padded(text, random)))
                        .filter(text -> !starts(key, text))
                        .forEach(text -> KAFKA.readFile(key, text)
                                // A spelling must not matter even where the value is refused.
                                .filter(value -> starts(key, value)
                                        || !REFUSED.matcher(key + "=" + value).matches())
                                .ifPresent(value -> faults.add(key + "=" + value))));

        assertThat(faults.stream().distinct()).isEmpty();
    }

    @Test
    void everyKeyOfKafkasIsDescribed() {
        Map<String, String> described = new HashMap<>();
        BrokerDescriptions.ofBroker(BrokerSettings.of(FILE))
                .forEach(setting -> described.put(setting.name(), setting.type().name()));

        assertThat(KAFKA.describedKeys()).hasSizeGreaterThan(300);
        assertThat(KAFKA.describedKeys().entrySet().stream()
                        .filter(key -> !key.getValue().equals(described.get(key.getKey()))))
                .isEmpty();
    }

    @Test
    void eachReadsThePasswordsThatTheOtherStores() {
        String key = "listener.name.plaintext.ssl.key.password";
        String password = "p\u00e4ss, word:";
        var broker = BrokerSettings.of(Map.of(
                "zookeeper.connect",
                "127.0.0.1:1",
                "password.encoder.secret",
                "new",
                "password.encoder.old.secret",
                "old"));
        Function<String, BrokerSettings> storedUnder =
                secret -> broker.with(new StoredSettings(Map.of(key, KAFKA.encrypt(password, secret)), Map.of()));

        assertThat(KAFKA.decrypt(StoredPasswords.encrypt(broker, key, password, new Random(1)), "new"))
                .contains(password);
        for (String secret : List.of("new", "old")) {
            assertThat(storedUnder.apply(secret).forListener("PLAINTEXT", TlsSettings.KEY_PASSWORD))
                    .contains(Optional.of(password));
            assertThat(storedUnder.apply(secret).missedStoredSettings()).isEmpty();
        }
        assertThat(storedUnder.apply("other").missedStoredSettings()).containsExactly(key);
    }

    private static boolean starts(String key, String text) {
        Map<String, String> file = new HashMap<>(FILE);
        file.put(key, text);
        try {
            BrokerSettings.of(file);
            return true;
        } catch (StartupException refused) {
            return false;
        }
    }
}
