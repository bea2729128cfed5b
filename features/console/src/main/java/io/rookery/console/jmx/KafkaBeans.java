package io.rookery.console.jmx;

import io.rookery.api.metrics.TopicTraffic;
import io.rookery.api.metrics.TopicTraffic.Flow;
import io.rookery.console.metrics.BrokerMetrics;
import io.rookery.runtime.Clock;
import io.rookery.runtime.Environment;
import io.rookery.runtime.Timer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import javax.management.InstanceAlreadyExistsException;
import javax.management.JMException;
import javax.management.MBeanServer;
import javax.management.ObjectName;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One broker's beans, under Kafka's object names. If another broker of this JVM has those, the names also have the keys
 * {@code cluster} and {@code broker}.
 */
public final class KafkaBeans implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(KafkaBeans.class);
    private static final String CONTROLLER = "kafka.controller:type=KafkaController,name=";
    private static final String REPLICAS = "kafka.server:type=ReplicaManager,name=";
    private static final String TOPICS = "kafka.server:type=BrokerTopicMetrics,name=";

    private record Rate(String name, Flow flow, String eventType) {}

    private static final List<Rate> RATES = List.of(
            new Rate("BytesInPerSec", Flow.BYTES_IN, "bytes"),
            new Rate("BytesOutPerSec", Flow.BYTES_OUT, "bytes"),
            new Rate("MessagesInPerSec", Flow.RECORDS_IN, "messages"));

    private final BrokerMetrics metrics;
    private final Clock clock;
    private final Supplier<MBeanServer> server;
    private final Timer ticks;
    private final Map<String, Object> beans = new LinkedHashMap<>();
    private final Set<String> topics = new HashSet<>();
    private String ownKeys = "";
    private long tickedMillis;
    private boolean closed;

    /** The beans appear a moment later: making the JVM's bean server is too slow to hold a start up for. */
    public KafkaBeans(BrokerMetrics metrics, Environment environment, Supplier<MBeanServer> server) {
        this.metrics = metrics;
        this.clock = environment.clock();
        this.server = server;
        tickedMillis = clock.monotonicMillis();
        Executor workers = environment.scheduler().workers();
        ticks = environment.scheduler().every(CounterMeter.TICK_MILLIS, workers, this::tick);
        workers.execute(this::open);
    }

    // Whoever has the first bean has the plain names, so that one goes last.
    @Override
    public synchronized void close() {
        closed = true;
        ticks.cancel();
        List<String> names = new ArrayList<>(beans.keySet());
        Collections.reverse(names);
        names.forEach(this::unregister);
    }

    private synchronized void open() {
        if (closed) {
            return;
        }
        if (!gauge(CONTROLLER + "ActiveControllerCount", metrics::activeControllers)) {
            ownKeys = ",cluster=" + ObjectName.quote(metrics.clusterId()) + ",broker=" + metrics.brokerId();
            gauge(CONTROLLER + "ActiveControllerCount", metrics::activeControllers);
        }
        gauge(CONTROLLER + "OfflinePartitionsCount", metrics::offlinePartitions);
        gauge(REPLICAS + "UnderReplicatedPartitions", metrics::underReplicatedPartitions);
        gauge(REPLICAS + "UnderMinIsrPartitionCount", metrics::underMinIsrPartitions);
        meter(REPLICAS + "IsrShrinksPerSec", "shrinks", metrics.counters().isrChanges()::shrinks);
        meter(REPLICAS + "IsrExpandsPerSec", "expands", metrics.counters().isrChanges()::expansions);
        RATES.forEach(rate -> meter(
                TOPICS + rate.name(),
                rate.eventType(),
                () -> metrics.counters().traffic().total(rate.flow())));
    }

    private synchronized void tick() {
        if (beans.isEmpty()) {
            return;
        }
        followTopics(metrics.counters().traffic().topics());
        for (Object bean : beans.values()) {
            if (bean instanceof CounterMeter meter) {
                meter.tick();
            }
        }
        tickedMillis = clock.monotonicMillis();
    }

    private void followTopics(Map<String, TopicTraffic> used) {
        for (String topic :
                topics.stream().filter(known -> !used.containsKey(known)).toList()) {
            topics.remove(topic);
            RATES.forEach(rate -> unregister(nameOf(rate, topic)));
        }
        for (String topic : used.keySet()) {
            if (topics.add(topic)) {
                RATES.forEach(rate -> meter(nameOf(rate, topic), rate.eventType(), () -> {
                    TopicTraffic traffic = used.get(topic);
                    return traffic == null ? 0 : traffic.total(rate.flow());
                }));
            }
        }
    }

    private static String nameOf(Rate rate, String topic) {
        return TOPICS + rate.name() + ",topic=" + topic;
    }

    private boolean gauge(String name, Gauge gauge) {
        return register(name, gauge);
    }

    private void meter(String name, String eventType, LongSupplier counter) {
        register(name, new CounterMeter(counter, eventType, clock, tickedMillis));
    }

    private boolean register(String name, Object bean) {
        try {
            server.get().registerMBean(bean, new ObjectName(name + ownKeys));
            beans.put(name, bean);
            return true;
        } catch (InstanceAlreadyExistsException taken) {
            return false;
        } catch (JMException failure) {
            LOG.warn("Cannot register the JMX bean {}", name, failure);
            return false;
        }
    }

    private void unregister(String name) {
        try {
            if (beans.remove(name) != null) {
                server.get().unregisterMBean(new ObjectName(name + ownKeys));
            }
        } catch (JMException failure) {
            LOG.warn("Cannot unregister the JMX bean {}", name, failure);
        }
    }
}
