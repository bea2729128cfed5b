package io.rookery.testkit;

import static java.util.Objects.requireNonNull;

import io.rookery.broker.BrokerServer;
import io.rookery.broker.embedded.LocalBroker;
import io.rookery.broker.embedded.LocalCluster;
import io.rookery.queues.settings.QueueDefaults;
import io.rookery.queues.settings.ShareSettings;
import io.rookery.runtime.StartupException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Brokers and their ZooKeeper in this JVM, on free loopback ports and in a temporary folder. Brokers are numbered from
 * 1. Any thread may use a cluster.
 *
 * <pre>{@code
 * try (var cluster = RookeryCluster.builder().brokers(3).topic("orders", 6).start()) {
 *     properties.put("bootstrap.servers", cluster.bootstrapServers());
 * }
 * }</pre>
 */
public final class RookeryCluster implements AutoCloseable {
    private final TemporaryFolder folder;
    private final LocalCluster cluster;
    private boolean closed;

    private RookeryCluster(TemporaryFolder folder, LocalCluster cluster) {
        this.folder = folder;
        this.cluster = cluster;
    }

    /** Describes one broker and no topics. */
    public static Builder builder() {
        return new Builder(1, List.of(), List.of(), Map.of());
    }

    /** The value for a client's {@code bootstrap.servers}: every broker, running or not, in the order of their ids. */
    public String bootstrapServers() {
        return cluster.bootstrapServers();
    }

    /** Stops a running broker as SIGTERM does: it hands over its leaderships and flushes its logs. */
    public synchronized void stopBroker(int id) {
        LocalBroker broker = running(id);
        boolean isLast =
                cluster.brokers().stream().filter(LocalBroker::isRunning).count() == 1;
        broker.end(isLast ? BrokerServer::closeWithoutHandover : BrokerServer::close);
    }

    /**
     * Ends a running broker as SIGKILL does: its connections break, and nothing is handed over or flushed. The other
     * brokers take over without waiting for its ZooKeeper session to time out.
     */
    public synchronized void killBroker(int id) {
        running(id).end(BrokerServer::kill);
    }

    /**
     * Starts a broker again on its port and with its data, after {@linkplain #stopBroker stopping} it if it runs.
     * Returns once it serves; its replicas may still be catching up.
     */
    public synchronized void restartBroker(int id) {
        LocalBroker broker = broker(id);
        if (broker.isRunning()) {
            stopBroker(id);
        }
        try {
            broker.start();
        } catch (StartupException failure) {
            throw new IllegalStateException(failure.getMessage(), failure);
        }
    }

    /** Stops everything and deletes the data. Closing again does nothing. */
    @Override
    public synchronized void close() {
        if (!closed) {
            closed = true;
            try (folder) {
                cluster.close();
            }
        }
    }

    private LocalBroker running(int id) {
        LocalBroker broker = broker(id);
        if (!broker.isRunning()) {
            throw new IllegalStateException("Broker " + id + " is not running. Restart it first.");
        }
        return broker;
    }

    private LocalBroker broker(int id) {
        if (closed) {
            throw new IllegalStateException("The cluster is closed. Start another.");
        }
        List<LocalBroker> brokers = cluster.brokers();
        if (id < 1 || id > brokers.size()) {
            throw new IllegalArgumentException(
                    "There is no broker %d. The ids run from 1 to %d.".formatted(id, brokers.size()));
        }
        return brokers.get(id - 1);
    }

    /** Describes a cluster. It is immutable: each method returns a new builder, and one can start many clusters. */
    public static final class Builder {
        private final int brokers;
        private final List<InitialTopic> topics;
        private final List<InitialQueue> queues;
        private final Map<String, String> settings;

        private Builder(
                int brokers, List<InitialTopic> topics, List<InitialQueue> queues, Map<String, String> settings) {
            this.brokers = brokers;
            this.topics = topics;
            this.queues = queues;
            this.settings = settings;
        }

        /** How many brokers to start. Topics have up to three replicas, and acks=all needs up to two of them. */
        public Builder brokers(int count) {
            if (count < 1) {
                throw new IllegalArgumentException("A cluster needs at least 1 broker, not " + count + ".");
            }
            return new Builder(count, topics, queues, settings);
        }

        /** Adds a topic that exists, with a leader for each partition, when {@link #start} returns. */
        public Builder topic(String name, int partitions) {
            return topic(name, partitions, Map.of());
        }

        /** Adds a topic with settings of its own, such as {@code cleanup.policy}. */
        public Builder topic(String name, int partitions, Map<String, String> topicSettings) {
            var topic = new InitialTopic(requireNonNull(name, "name"), partitions, Map.copyOf(topicSettings));
            return new Builder(
                    brokers, Stream.concat(topics.stream(), Stream.of(topic)).toList(), queues, settings);
        }

        /**
         * Adds a queue, as {@code rookery queue create} makes one: a topic, the settings of a share group with the same
         * name, and a dead-letter topic whose name has {@code dlq.} in front.
         */
        public Builder queue(String name, int partitions) {
            return queue(name, partitions, Map.of());
        }

        /** Adds a queue with group settings of its own, such as {@code share.delivery.count.limit}. */
        public Builder queue(String name, int partitions, Map<String, String> groupSettings) {
            var queue = new InitialQueue(requireNonNull(name, "name"), Map.copyOf(groupSettings));
            return new Builder(
                    brokers,
                    topic(name, partitions).topics,
                    Stream.concat(queues.stream(), Stream.of(queue)).toList(),
                    settings);
        }

        /** Sets a line of every broker's {@code server.properties}, in place of any earlier value. */
        public Builder setting(String name, String value) {
            Map<String, String> changed = new HashMap<>(settings);
            changed.put(name.strip(), requireNonNull(value, "value"));
            return new Builder(brokers, topics, queues, changed);
        }

        /**
         * Returns once every broker serves and knows the topics. A failure leaves nothing behind.
         *
         * @throws IllegalArgumentException if a setting, a topic or a queue is refused
         * @throws IllegalStateException if the cluster cannot start for another reason
         */
        public RookeryCluster start() {
            RookeryCluster started = launch(Overrides.of(brokers, settings));
            try (var setup = new TopicSetup(started.cluster.brokers())) {
                String prefix = settings.getOrDefault(ShareSettings.DEAD_LETTER_PREFIX.name(), "dlq.")
                        .strip();
                setup.create(withDeadLetterTopics(prefix));
                setup.configure(queues, prefix);
                return started;
            } catch (RuntimeException failure) {
                started.close();
                throw failure;
            }
        }

        private List<InitialTopic> withDeadLetterTopics(String prefix) {
            List<InitialTopic> all = new ArrayList<>(topics);
            for (InitialQueue queue : queues) {
                String name = queue.deadLetterTopic(prefix);
                if (!name.isEmpty()
                        && all.stream().noneMatch(topic -> topic.name().equals(name))) {
                    all.add(new InitialTopic(name, 1, QueueDefaults.ofDeadLetterTopic(Integer.MAX_VALUE)));
                }
            }
            return all;
        }

        private RookeryCluster launch(Map<String, String> overrides) {
            TemporaryFolder folder = TemporaryFolder.create();
            try {
                return new RookeryCluster(
                        folder, LocalCluster.start(folder.path(), brokers, LocalCluster.FREE_PORTS, overrides));
            } catch (RuntimeException failure) {
                folder.close();
                throw new IllegalStateException(failure.getMessage(), failure);
            }
        }
    }
}
