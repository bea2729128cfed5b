package io.rookery.it;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;

import io.rookery.broker.Broker;
import io.rookery.broker.BrokerServer;
import io.rookery.broker.Platform;
import io.rookery.it.harness.Ports;
import io.rookery.network.netty.LoopbackBroker;
import io.rookery.network.netty.NettyTransport;
import io.rookery.registry.Registry;
import io.rookery.registry.embedded.EmbeddedZooKeeper;
import io.rookery.runtime.Disk;
import io.rookery.runtime.DiskFile;
import io.rookery.runtime.Environment;
import io.rookery.runtime.FileSystemDisk;
import io.rookery.runtime.SystemClock;
import io.rookery.runtime.ThreadScheduler;
import io.rookery.settings.BrokerSettings;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** An append that never returns blocks real event loops and holds real locks, which the simulator cannot show. */
class HungDiskIT {
    private static final int BROKERS = 3;
    private static final String TOPIC = "ledger";

    @TempDir
    Path folder;

    private final int firstPort = Ports.free(BROKERS);
    private final Deque<AutoCloseable> running = new ArrayDeque<>();
    private volatile CompletableFuture<Void> diskAnswers = completedFuture(null);

    @AfterEach
    void stop() throws Exception {
        diskAnswers.complete(null);
        while (!running.isEmpty()) {
            running.pop().close();
        }
    }

    @Test
    void clientWithDefaultSettingsWritesOnWhenItsLeaderAndControllerHangsInAnAppend() throws Exception {
        var zooKeeper = EmbeddedZooKeeper.start(folder.resolve("zookeeper"));
        running.push(zooKeeper);
        startWithFaultyDisk(settings(1, zooKeeper));
        for (int id = 2; id <= BROKERS; id++) {
            running.push(BrokerServer.start(settings(id, zooKeeper))::kill);
        }
        Map<String, Object> client = Map.of("bootstrap.servers", Ports.HOST + ":" + firstPort);
        try (Admin admin = Admin.create(client)) {
            admin.createTopics(List.of(new NewTopic(TOPIC, Map.of(0, List.of(1, 2, 3)))))
                    .all()
                    .get();
        }
        try (var producer = new KafkaProducer<>(client, new StringSerializer(), new StringSerializer())) {
            producer.send(new ProducerRecord<>(TOPIC, "before")).get();

            diskAnswers = new CompletableFuture<>();
            long offset = producer.send(new ProducerRecord<>(TOPIC, "during"))
                    .get(5, TimeUnit.SECONDS)
                    .offset();

            assertThat(offset).isOne();
            assertThat(producer.partitionsFor(TOPIC).get(0).leader().id()).isEqualTo(2);
        } finally {
            diskAnswers.complete(null);
        }
    }

    private BrokerSettings settings(int id, EmbeddedZooKeeper zooKeeper) {
        return BrokerSettings.of(Map.of(
                "broker.id", Integer.toString(id),
                "listeners", "PLAINTEXT://" + Ports.HOST + ":" + (firstPort + id - 1),
                "rookery.http.listener", Ports.HOST + ":0",
                "log.dirs", folder.resolve("data-" + id).toString(),
                "zookeeper.connect", zooKeeper.connectString()));
    }

    private void startWithFaultyDisk(BrokerSettings settings) {
        var scheduler = new ThreadScheduler("faulty", 4);
        running.push(scheduler);
        var transport = new NettyTransport(LoopbackBroker.config("faulty"));
        running.push(transport);
        Registry registry = BrokerServer.connectToZooKeeper(settings);
        running.push(registry);
        var platform = new Platform(
                new Environment(new SystemClock(), scheduler, new Random()),
                hanging(Disk.class, new FileSystemDisk()),
                transport,
                registry,
                () -> Ports.HOST,
                Optional.empty(),
                Optional.empty());
        Broker broker = Broker.start(settings, platform).toCompletableFuture().join();
        running.push(() -> broker.stop(false).toCompletableFuture().join());
    }

    /** Every call waits while the disk hangs, as does every call of the files that it opens. */
    private <T> T hanging(Class<T> type, T real) {
        return type.cast(Proxy.newProxyInstance(
                type.getClassLoader(), new Class<?>[] {type}, (proxy, method, arguments) -> {
                    diskAnswers.join();
                    try {
                        Object result = method.invoke(real, arguments);
                        return result instanceof DiskFile file ? hanging(DiskFile.class, file) : result;
                    } catch (InvocationTargetException failure) {
                        throw failure.getCause();
                    }
                }));
    }
}
