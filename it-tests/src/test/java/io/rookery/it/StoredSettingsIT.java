package io.rookery.it;

import static io.rookery.it.harness.OddValues.padded;
import static io.rookery.it.harness.OddValues.pick;
import static org.assertj.core.api.Assertions.assertThat;

import io.rookery.broker.BrokerServer;
import io.rookery.it.harness.EmbeddedBrokers;
import io.rookery.it.harness.KafkaSettings;
import io.rookery.it.harness.OddValues;
import io.rookery.it.harness.RawConnection;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.Uuid;
import io.rookery.protocol.message.AlterConfigsRequest;
import io.rookery.registry.ZnodeOperation;
import io.rookery.registry.ZnodePaths;
import io.rookery.registry.cluster.ClusterStore;
import io.rookery.registry.cluster.FeatureSwitch;
import io.rookery.registry.configs.ConfigEntity;
import io.rookery.registry.configs.ConfigStore;
import io.rookery.registry.curator.CuratorRegistry;
import io.rookery.registry.curator.OpenZooKeeper;
import io.rookery.settings.TlsSettings;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.CompletionException;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.AlterConfigOp.OpType;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.DescribeConfigsOptions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.ScramCredentialInfo;
import org.apache.kafka.clients.admin.ScramMechanism;
import org.apache.kafka.clients.admin.UserScramCredentialUpsertion;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.errors.InvalidConfigurationException;
import org.apache.kafka.common.errors.InvalidRequestException;
import org.apache.kafka.common.quota.ClientQuotaAlteration;
import org.apache.kafka.common.quota.ClientQuotaEntity;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * In a cluster that can still go back, Kafka 3.9 reads whatever Rookery stores, with the same meaning, and Rookery takes
 * what Kafka would store and read.
 */
class StoredSettingsIT {
    private static final KafkaSettings KAFKA = new KafkaSettings(Map.of("zookeeper.connect", "127.0.0.1:1"));
    private static final ConfigResource TOPIC = new ConfigResource(ConfigResource.Type.TOPIC, "orders");
    private static final ConfigResource CLUSTER = new ConfigResource(ConfigResource.Type.BROKER, "");
    private static final ConfigResource BROKER = new ConfigResource(ConfigResource.Type.BROKER, "1");

    /** Kafka's parser lets these through, but nothing works with them: a share or a rate that is none, no threads or a leap in their number. */
    private static final Pattern SENSELESS = Pattern.compile(".*=NaN|.*load\\.factor=(-1|1\\.5|Infinity)"
            + "|.*io\\.max\\.bytes\\.per\\.second=(-1|-0\\.0|0)|(.*\\.threads.*|num.replica.fetchers)=(-\\d|0|\\d\\d+|[3-9])"
            + "|(background|num\\.io)\\.threads=\\+?[12]"
            + "|.*(throttled\\.rate|log\\.dirs\\.io\\.max\\.bytes\\.per\\.second)=-.*");

    private final Random random = new Random(Long.getLong("seed", 1));
    private final List<String> faults = new ArrayList<>();
    private EmbeddedBrokers brokers;
    private CuratorRegistry registry;
    private Admin admin;
    private RawConnection connection;
    private int accepted;

    @BeforeEach
    void start(@TempDir Path folder) throws IOException {
        brokers = new EmbeddedBrokers(folder);
        String lines = "listeners=PLAINTEXT://127.0.0.1:0\npassword.encoder.secret=secret";
        registry = CuratorRegistry.connect(
                OpenZooKeeper.at(brokers.settings(1, lines).zooKeeperConnect())
                        .sessionTimeoutMillis(30_000)
                        .build());
        foundAsKafkaDoes();
        BrokerServer broker = brokers.start(1, lines);
        assertThat(new ClusterStore(registry)
                        .readFeatureSwitch()
                        .toCompletableFuture()
                        .join())
                .isEqualTo(FeatureSwitch.OFF);
        admin = Admin.create(EmbeddedBrokers.client(broker, "PLAINTEXT", ""));
        connection = new RawConnection(broker.endpoints().get(0).address().port());
    }

    private void foundAsKafkaDoes() {
        String id = "{\"version\":\"1\",\"id\":\"%s\"}".formatted(Uuid.random(new Random(0)));
        registry.write(List.of(
                        ZnodeOperation.put(ZnodePaths.CLUSTER, "", Optional.empty()),
                        ZnodeOperation.put(ZnodePaths.CLUSTER_ID, id, Optional.empty())))
                .toCompletableFuture()
                .join();
    }

    @AfterEach
    void stop() throws IOException {
        connection.close();
        admin.close();
        registry.close();
        brokers.close();
        assertThat(faults).isEmpty();
        assertThat(accepted).isGreaterThan(10);
    }

    @Test
    void aTopicsSettings() {
        Map<String, String> types = KAFKA.topicKeys();
        List<String> keys = List.copyOf(types.keySet());
        List<String> texts = keys.stream()
                .filter(key -> List.of("LIST", "STRING").contains(types.get(key)))
                .toList();
        List<String> lists =
                keys.stream().filter(key -> types.get(key).equals("LIST")).toList();
        create(TOPIC.name(), Map.of());

        types.forEach((key, type) -> OddValues.of(key, type)
                .forEach(text -> judgeTopic(TOPIC, Map.of(key, text), replace(TOPIC, Map.of(key, text)))));
        for (int round = 0; round < 60; round++) {
            Map<String, String> wanted = draw(round % 3 == 0 ? keys : texts, types, 1);
            String name = "topic-" + round;
            judgeTopic(new ConfigResource(ConfigResource.Type.TOPIC, name), wanted, create(name, wanted));
        }
        for (int round = 0; round < 200; round++) {
            Map<String, String> set =
                    draw(round % 2 == 0 ? keys : List.of("min.compaction.lag.ms", "max.compaction.lag.ms"), types, 2);
            Map<String, String> wanted = new TreeMap<>(stored(TOPIC));
            wanted.putAll(set);
            judgeTopic(TOPIC, wanted, edit(TOPIC, OpType.SET, set));
            Map<String, String> entries = draw(lists, types, 1);
            if (edit(TOPIC, pick(List.of(OpType.APPEND, OpType.SUBTRACT), random), entries)) {
                judgeTopic(TOPIC, stored(TOPIC), true);
            }
        }
    }

    @Test
    void theSettingsOfABrokerAndOfTheCluster() {
        Map<String, String> types = KAFKA.changeableKeys();
        List<String> keys = types.keySet().stream()
                .filter(key -> !key.matches("(ssl|sasl|principal)\\..*|.*listener.*|metric.reporters"))
                .toList();
        List<String> related = keys.stream()
                .filter(key -> key.matches(".*(compaction\\.lag|cleaner\\.threads|dedupe|per\\.ip|cleanup).*"))
                .toList();

        for (String key : keys) {
            for (String text : OddValues.of(key, types.get(key))) {
                ConfigResource resource = pick(List.of(BROKER, CLUSTER), random);
                if (judgeBroker(resource, Map.of(key, text), replace(resource, Map.of(key, text)))) {
                    replace(resource, Map.of());
                }
            }
        }
        for (int round = 0; round < 200; round++) {
            ConfigResource resource = pick(List.of(BROKER, CLUSTER), random);
            Map<String, String> wanted = draw(related, types, 1 + round % 2);
            judgeBroker(resource, wanted, replace(resource, wanted));
            if (round % 4 == 0
                    && edit(
                            resource,
                            pick(List.of(OpType.APPEND, OpType.SUBTRACT), random),
                            draw(List.of("log.cleanup.policy"), types, 1))) {
                judgeBroker(resource, stored(resource), true);
            }
        }
    }

    @Test
    void everyKeyThatKafkaChangesIsTakenButForPlugIns() {
        Map<String, String> samples = Map.of(
                "listeners", "PLAINTEXT://127.0.0.1:0",
                "advertised.listeners", "PLAINTEXT://127.0.0.1:0",
                "principal.builder.class", "com.example.Builder",
                "ssl.engine.factory.class", "com.example.Factory");
        Config defaults = describeBroker();
        List<String> refused = new ArrayList<>();
        List<String> withoutEffect = new ArrayList<>();
        for (String key : KAFKA.dynamicKeys()) {
            String name = TlsSettings.namesStore(key) ? "listener.name.later." + key : key;
            Map<String, String> wanted = Map.of(
                    name,
                    samples.getOrDefault(key, Objects.toString(defaults.get(key).value(), "86400000")));
            if (!replace(BROKER, wanted)) {
                refused.add(key);
                continue;
            }
            accepted++;
            ConfigEntry described = describeBroker().get(name);
            assertThat(described.source()).as(name).isEqualTo(ConfigEntry.ConfigSource.DYNAMIC_BROKER_CONFIG);
            assertThat(described.isReadOnly()).as(name).isFalse();
            assertThat(KAFKA.readBroker(Map.of(), stored(BROKER))).as(name).isPresent();
            if (described.documentation().contains("no effect")) {
                withoutEffect.add(key);
            }
        }

        assertThat(refused).containsExactly("principal.builder.class", "ssl.engine.factory.class", "ssl.provider");
        assertThat(replace(BROKER, Map.of("metric.reporters", "com.example.Reporter")))
                .isFalse();
        assertThat(String.join(" ", withoutEffect)).isEqualToIgnoringWhitespace("""
                num.io.threads num.network.threads
                remote.log.index.file.cache.total.size.bytes
                sasl.kerberos.kinit.cmd
                sasl.kerberos.min.time.before.relogin sasl.kerberos.ticket.renew.jitter
                sasl.kerberos.ticket.renew.window.factor ssl.protocol ssl.secure.random.implementation
                """);
    }

    @Test
    void quotasAndCredentials() {
        var user = new ClientQuotaEntity(Map.of(ClientQuotaEntity.USER, "ann"));
        var node = new ConfigEntity("users", "ann");
        for (String key : List.of("producer_byte_rate", "consumer_byte_rate", "request_percentage")) {
            for (double value :
                    List.of(1.0, 1e7, 1e18, 0x1p63, 1e19, 0.5, 1e-9, 7.0000001, 0.0, -1.0, Double.NaN, 1 / 0.0)) {
                var change = new ClientQuotaAlteration(user, List.of(new ClientQuotaAlteration.Op(key, value)));
                if (succeeds(admin.alterClientQuotas(List.of(change)).all())) {
                    double read = Double.parseDouble(
                            KAFKA.readQuotas(read(node)).orElseThrow().get(key));
                    assertThat(read).as(key).isBetween(value - 1e-6, value + 1e-6);
                    accepted++;
                } else {
                    assertThat(value).as(key).isNotIn(1.0, 1e7, 1e18, 7.0000001);
                }
            }
        }
        for (ScramMechanism mechanism : List.of(ScramMechanism.SCRAM_SHA_256, ScramMechanism.SCRAM_SHA_512)) {
            for (int saltBytes : List.of(1, 2, 3, 57, 1024)) {
                var salt = new byte[saltBytes];
                random.nextBytes(salt);
                var info = new ScramCredentialInfo(mechanism, 4096);
                assertThat(succeeds(admin.alterUserScramCredentials(
                                        List.of(new UserScramCredentialUpsertion("ann", info, salt, salt)))
                                .all()))
                        .isTrue();
                String stored = read(node).get(mechanism.mechanismName());
                assertThat(KAFKA.readCredential(stored)).contains(stored);
            }
        }
        assertThat(KAFKA.readQuotas(read(node))).isPresent();
    }

    private Config describeBroker() {
        return admin.describeConfigs(List.of(BROKER), new DescribeConfigsOptions().includeDocumentation(true))
                .all()
                .toCompletionStage()
                .toCompletableFuture()
                .join()
                .get(BROKER);
    }

    private void judgeTopic(ConfigResource topic, Map<String, String> wanted, boolean taken) {
        Optional<Map<String, String>> meant = KAFKA.readTopic(wanted).filter(read -> KAFKA.acceptsForTopic(wanted));
        if (!taken) {
            judgeRefusal(wanted, meant);
            return;
        }
        Map<String, String> stored = stored(topic);
        Optional<Map<String, String>> read = KAFKA.readTopic(stored).filter(values -> KAFKA.acceptsForTopic(stored));
        judgeReading(wanted, meant, read);
        Config described = admin.describeConfigs(List.of(topic))
                .all()
                .toCompletionStage()
                .toCompletableFuture()
                .join()
                .get(topic);
        read.orElse(Map.of()).forEach((key, value) -> {
            if (!value.equals(described.get(key).value())) {
                faults.add("Kafka reads %s from %s, and Rookery %s"
                        .formatted(value, stored, described.get(key).value()));
            }
        });
    }

    private boolean judgeBroker(ConfigResource resource, Map<String, String> wanted, boolean taken) {
        Map<String, String> cluster = stored(CLUSTER);
        Map<String, String> own = stored(BROKER);
        if (taken && wanted.equals(resource.equals(CLUSTER) ? cluster : own)) {
            Optional<Map<String, String>> read = KAFKA.readBroker(cluster, own);
            judgeReading(wanted, read, read);
            return true;
        }
        // A default must also suit a broker that has no settings of its own.
        Optional<Map<String, String>> meant = resource.equals(CLUSTER)
                ? KAFKA.readBroker(wanted, own)
                        .filter(read -> own.isEmpty()
                                || KAFKA.readBroker(wanted, Map.of()).isPresent())
                : KAFKA.readBroker(cluster, wanted);
        if (taken) {
            judgeReading(wanted, meant, KAFKA.readBroker(cluster, own));
        } else {
            judgeRefusal(wanted, meant);
        }
        return taken;
    }

    private void judgeRefusal(Map<String, String> wanted, Optional<Map<String, String>> meant) {
        boolean senseless = wanted.entrySet().stream()
                .flatMap(entry -> Stream.of(
                                entry.getValue().trim(), meant.orElse(wanted).get(entry.getKey()))
                        .map(text -> entry.getKey() + "=" + text))
                .anyMatch(SENSELESS.asMatchPredicate());
        if (meant.isPresent() && !senseless) {
            faults.add("Only Kafka takes " + wanted);
        }
    }

    private void judgeReading(
            Map<String, String> wanted, Optional<Map<String, String>> meant, Optional<Map<String, String>> read) {
        accepted++;
        if (read.isEmpty()) {
            faults.add("Kafka cannot read what was stored for " + wanted);
        } else if (meant.isPresent() && !withoutSpaces(meant.get()).equals(withoutSpaces(read.get()))) {
            faults.add("%s means %s, but was stored as %s".formatted(wanted, meant.get(), read.get()));
        }
    }

    /** Kafka splits the limits by address later than its other lists. */
    private static Map<String, String> withoutSpaces(Map<String, String> values) {
        Map<String, String> plain = new HashMap<>(values);
        plain.computeIfPresent("max.connections.per.ip.overrides", (key, text) -> text.replaceAll("\\s|,+$", ""));
        return plain;
    }

    private Map<String, String> draw(List<String> keys, Map<String, String> types, int count) {
        Map<String, String> drawn = new TreeMap<>();
        Stream.generate(() -> pick(keys, random))
                .limit(count)
                .forEach(key -> drawn.put(key, padded(pick(OddValues.of(key, types.get(key)), random), random)));
        return drawn;
    }

    private boolean create(String name, Map<String, String> overrides) {
        return succeeds(admin.createTopics(List.of(new NewTopic(name, 1, (short) 1).configs(overrides)))
                .all());
    }

    /** The stock client no longer sends AlterConfigs. */
    private boolean replace(ConfigResource resource, Map<String, String> texts) {
        var wanted = new AlterConfigsRequest.Resource(
                resource.type().id(),
                resource.name(),
                entries(texts)
                        .map(entry -> new AlterConfigsRequest.Config(entry.name(), entry.value()))
                        .toList());
        try {
            ErrorCode error = connection
                    .call(new AlterConfigsRequest(List.of(wanted), false), 2)
                    .responses()
                    .get(0)
                    .errorCode();
            assertThat(error).isIn(ErrorCode.NONE, ErrorCode.INVALID_CONFIG, ErrorCode.INVALID_REQUEST);
            return error == ErrorCode.NONE;
        } catch (IOException broken) {
            throw new UncheckedIOException(broken);
        }
    }

    private boolean edit(ConfigResource resource, OpType operation, Map<String, String> texts) {
        List<AlterConfigOp> edits =
                entries(texts).map(entry -> new AlterConfigOp(entry, operation)).toList();
        return succeeds(admin.incrementalAlterConfigs(Map.of(resource, edits)).all());
    }

    private static Stream<ConfigEntry> entries(Map<String, String> texts) {
        return texts.entrySet().stream().map(entry -> new ConfigEntry(entry.getKey(), entry.getValue()));
    }

    private static boolean succeeds(KafkaFuture<?> answer) {
        try {
            answer.toCompletionStage().toCompletableFuture().join();
            return true;
        } catch (CompletionException refused) {
            assertThat(refused.getCause())
                    .isInstanceOfAny(InvalidConfigurationException.class, InvalidRequestException.class);
            return false;
        }
    }

    private Map<String, String> stored(ConfigResource resource) {
        if (resource.type() == ConfigResource.Type.TOPIC) {
            return read(ConfigEntity.topic(resource.name()));
        }
        return read(resource.equals(CLUSTER) ? ConfigEntity.CLUSTER_DEFAULT : ConfigEntity.broker(1));
    }

    private Map<String, String> read(ConfigEntity entity) {
        return new ConfigStore(registry).read(entity).toCompletableFuture().join();
    }
}
