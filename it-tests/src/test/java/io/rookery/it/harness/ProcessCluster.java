package io.rookery.it.harness;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AdminClientConfig;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.ElectionType;
import org.apache.kafka.common.Node;
import org.apache.kafka.common.TopicPartitionInfo;
import org.awaitility.core.ConditionFactory;

/** Three brokers and one or more ZooKeeper servers, each a process of its own. */
public final class ProcessCluster implements AutoCloseable {
    public static final List<Integer> BROKERS = List.of(1, 2, 3);
    /** A fourth broker, which runs only if a test starts it. */
    public static final int SPARE = 4;

    public static final Duration SHORT_SESSION = Duration.ofSeconds(3);

    /** Something that a test does to the cluster. */
    public interface Fault {
        void strike() throws IOException;
    }

    private final Path folder;
    private final Duration session;
    private final Children children;
    private final Machines machines;
    private final int firstPort = Ports.free(1 + SPARE);
    private final List<ZooKeeperProcess> zooKeepers;
    private final List<Child> everStarted = new ArrayList<>();
    private final Map<Integer, Child> running = new ConcurrentHashMap<>();
    private final Map<String, Object> security;
    private final Admin admin;
    private IntFunction<String> moreSettings = id -> "";

    public ProcessCluster(Path folder) throws IOException {
        this(folder, SHORT_SESSION);
    }

    public ProcessCluster(Path folder, Duration session) throws IOException {
        this(folder, session, Machines.LOOPBACK, 1);
    }

    /** An ensemble needs a machine of its own, where every port is free. */
    public ProcessCluster(Path folder, Duration session, Machines machines, int zooKeeperServers) throws IOException {
        this(folder, session, machines, zooKeeperServers, Map.of());
    }

    /** Its clients get these properties too. */
    public ProcessCluster(
            Path folder, Duration session, Machines machines, int zooKeeperServers, Map<String, Object> security)
            throws IOException {
        this.security = security;
        this.machines = machines;
        this.session = session;
        this.folder = folder;
        this.children = new Children(folder);
        this.zooKeepers = ZooKeeperProcess.ensemble(children, folder, machines, firstPort, zooKeeperServers);
        // Short time-outs, so that a question put to a frozen broker is soon put to another.
        this.admin = Admin.create(client(Map.of(
                AdminClientConfig.BOOTSTRAP_SERVERS_CONFIG, bootstrapServers(),
                AdminClientConfig.REQUEST_TIMEOUT_MS_CONFIG, 2000,
                AdminClientConfig.DEFAULT_API_TIMEOUT_MS_CONFIG, 4000,
                // The client does not look for a new controller when an election is refused.
                AdminClientConfig.METADATA_MAX_AGE_CONFIG, 500,
                AdminClientConfig.RECONNECT_BACKOFF_MAX_MS_CONFIG, 200)));
    }

    /** These properties, and those that let a client in. */
    public Map<String, Object> client(Map<String, Object> properties) {
        Map<String, Object> all = new HashMap<>(properties);
        all.putAll(security);
        return all;
    }

    public Children children() {
        return children;
    }

    /** Lines for each broker's file, which win over the usual ones. */
    public void configure(IntFunction<String> settings) {
        moreSettings = settings;
    }

    public void start() throws IOException {
        startZooKeeper();
        for (int id : BROKERS) {
            start(id);
        }
        waitFor("all brokers").until(() -> liveBrokers().equals(BROKERS));
    }

    public void startOnKafka() throws IOException {
        startZooKeeper();
        for (int id : BROKERS) {
            startKafka(id);
        }
        waitFor("all brokers").until(() -> liveBrokers().equals(BROKERS));
    }

    public void start(int id) throws IOException {
        launch(
                id,
                "broker-",
                List.of(Children.LAUNCHER.toString(), "broker", settings(id).toString()));
    }

    /** Kafka gives up if the znode of its killed predecessor is still there. */
    public void startKafka(int id) throws IOException {
        waitFor("the end of broker " + id + "'s session")
                .until(() -> !zooKeeper().has("/brokers/ids/" + id));
        launch(id, "kafka-", RealKafka.broker(settings(id)));
    }

    /** Starts a verb of the takeover command on this broker's settings. */
    public Child takeover(String verb, int id) throws IOException {
        return children.rookery(("takeover " + verb + " " + settings(id)).split(" "));
    }

    private void startZooKeeper() throws IOException {
        for (ZooKeeperProcess server : zooKeepers) {
            server.launch();
        }
        zooKeepers.forEach(ZooKeeperProcess::awaitServing);
    }

    private void launch(int id, String name, List<String> command) throws IOException {
        Child broker = children.start(name + id, machines.command(id, command));
        running.put(id, broker);
        everStarted.add(broker);
    }

    public Path settings(int id) throws IOException {
        return Files.writeString(
                folder.resolve("broker-" + id + ".properties"),
                """
                broker.id=%d
                listeners=PLAINTEXT://%s
                rookery.http.listener=%s:%d
                log.dirs=%s
                zookeeper.connect=%s
                zookeeper.session.timeout.ms=%d
                zookeeper.connection.timeout.ms=60000
                rookery.failover.silence.ms=3000
                replica.lag.time.max.ms=5000
                replica.socket.timeout.ms=5000
                controller.socket.timeout.ms=5000
                default.replication.factor=1
                min.insync.replicas=2
                log.segment.bytes=100000
                rookery.trace.enable=false
                offsets.topic.num.partitions=1
                offsets.topic.segment.bytes=100000
                transaction.state.log.num.partitions=1
                transaction.state.log.segment.bytes=100000
                group.initial.rebalance.delay.ms=0
                group.consumer.heartbeat.interval.ms=200
                group.consumer.min.heartbeat.interval.ms=200
                """.formatted(
                                        id,
                                        address(id),
                                        machines.host(id),
                                        httpPort(id),
                                        logDirectory(id),
                                        zooKeepers.stream()
                                                .map(ZooKeeperProcess::address)
                                                .collect(Collectors.joining(",")),
                                        session.toMillis())
                        + moreSettings.apply(id));
    }

    public void kill(int id) {
        running.remove(id).kill();
    }

    /** Sends SIGTERM and waits for the end. */
    public Child stop(int id) {
        Child broker = running.remove(id);
        broker.stop();
        return broker;
    }

    /** Waits for a broker that is to end by itself. */
    public Child awaitExit(int id) {
        Child broker = running.remove(id);
        broker.exitCode();
        return broker;
    }

    public void signal(int id, String name) throws IOException {
        running.get(id).signal(name);
    }

    /** Starts a client command, whose arguments are separated by spaces. */
    public Child rookery(String command) throws IOException {
        return children.rookery((command + " --bootstrap-server " + bootstrapServers()).split(" "));
    }

    public ZooKeeperProcess zooKeeper() {
        return zooKeepers.get(0);
    }

    public List<ZooKeeperProcess> zooKeepers() {
        return zooKeepers;
    }

    public String bootstrapServers() {
        return BROKERS.stream().map(this::address).collect(Collectors.joining(","));
    }

    public int httpPort(int id) {
        return firstPort + id - Ports.HTTP_BELOW;
    }

    public Path logDirectory(int id) {
        return folder.resolve("data-" + id);
    }

    /** Makes a topic with a replica of every partition on every broker, and one partition led by each. */
    public void createTopic(String name) {
        var topic = new NewTopic(name, Map.of(0, List.of(1, 2, 3), 1, List.of(2, 3, 1), 2, List.of(3, 1, 2)));
        waitFor("topic " + name).until(() -> {
            if (!admin.listTopics().names().get().contains(name)) {
                admin.createTopics(List.of(topic)).all().get();
            }
            return isInSync(name);
        });
    }

    public Admin admin() {
        return admin;
    }

    public int controller() {
        return waitFor("a controller")
                .until(() -> admin.describeCluster().controller().get().id(), BROKERS::contains);
    }

    public List<Integer> liveBrokers() throws Exception {
        return admin.describeCluster().nodes().get().stream()
                .map(Node::id)
                .sorted()
                .toList();
    }

    public List<TopicPartitionInfo> partitions(String topic) throws Exception {
        return admin.describeTopics(List.of(topic))
                .allTopicNames()
                .get()
                .get(topic)
                .partitions();
    }

    public boolean isInSync(String topic) throws Exception {
        return liveBrokers().equals(BROKERS)
                && partitions(topic).stream()
                        .allMatch(partition -> partition.isr().size() == BROKERS.size());
    }

    /** Waits until all replicas are in sync, and gives each partition back to its first. */
    public void awaitEveryBrokerLeading(String topic) {
        waitFor("every broker to lead").until(() -> {
            admin.electLeaders(ElectionType.PREFERRED, null).partitions().get();
            return isInSync(topic)
                    && partitions(topic).stream()
                            .allMatch(partition -> partition.replicas().get(0).equals(partition.leader()));
        });
    }

    /** A broker that leads a partition of the topic, and is not the controller. */
    public int aLeaderOf(String topic) {
        awaitEveryBrokerLeading(topic);
        return controller() % BROKERS.size() + 1;
    }

    /** In the logs of all brokers, ended ones too. */
    public long timesLogged(String text) {
        return everStarted.stream()
                .flatMap(broker -> broker.errors().lines())
                .filter(line -> line.contains(text))
                .count();
    }

    /** Deals the fault, and waits until a broker logs the text once more. */
    public void awaitLogged(String text, Fault fault) throws IOException {
        long before = timesLogged(text);
        fault.strike();
        waitFor("a broker to log '" + text + "'").until(() -> timesLogged(text) > before);
    }

    /** Retries questions that fail, and gives up at once if a broker has died by itself. */
    public ConditionFactory waitFor(String what) {
        return Patience.waitFor(what + ", with the logs in " + folder)
                .ignoreExceptions()
                .failFast(this::assertNoBrokerHasExited);
    }

    public void assertNoBrokerHasExited() {
        running.forEach((id, broker) -> assertThat(broker.isAlive())
                .as(() -> "Broker " + id + " has exited: " + broker.errors())
                .isTrue());
    }

    @Override
    public void close() {
        try (children) {
            admin.close(Duration.ZERO);
        }
    }

    public String address(int id) {
        return machines.host(id) + ":" + (firstPort + id);
    }
}
