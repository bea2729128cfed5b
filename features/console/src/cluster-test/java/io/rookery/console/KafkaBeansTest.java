package io.rookery.console;

import static org.assertj.core.api.Assertions.assertThat;

import io.rookery.console.jmx.KafkaBeans;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.message.DeleteTopicsRequest;
import io.rookery.runtime.Environment;
import io.rookery.runtime.Simulation;
import io.rookery.simulator.SimulatedClient;
import io.rookery.simulator.SimulatedCluster;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import javax.management.JMException;
import javax.management.MBeanServer;
import javax.management.MBeanServerFactory;
import javax.management.ObjectName;
import org.junit.jupiter.api.Test;

class KafkaBeansTest {
    private static final String RECORDS_IN = "kafka.server:type=BrokerTopicMetrics,name=MessagesInPerSec";

    private final SimulatedCluster cluster = new SimulatedCluster(1).start(1, 2);
    private final SimulatedClient client = cluster.newClient();
    private final MBeanServer server = MBeanServerFactory.newMBeanServer();

    @Test
    void theNamesAndAttributesAreKafkas() throws JMException {
        TopicPartition orders = client.create("orders", List.of(1, 2));
        publish(1);
        IntStream.range(0, 10).forEach(index -> client.produce(1, orders, 1, "record"));
        cluster.simulation.runFor(5000);
        assertThat(read(RECORDS_IN, "OneMinuteRate")).isEqualTo(2.0);
        cluster.stop(2);

        assertThat(read("kafka.controller:type=KafkaController,name=ActiveControllerCount", "Value"))
                .isEqualTo(1);
        assertThat(read("kafka.controller:type=KafkaController,name=OfflinePartitionsCount", "Value"))
                .isEqualTo(0);
        assertThat(read("kafka.server:type=ReplicaManager,name=UnderReplicatedPartitions", "Value"))
                .isEqualTo(1);
        assertThat(read("kafka.server:type=ReplicaManager,name=UnderMinIsrPartitionCount", "Value"))
                .isEqualTo(1);
        assertThat(read("kafka.server:type=ReplicaManager,name=IsrShrinksPerSec", "Count"))
                .isEqualTo(1L);
        assertThat(read("kafka.server:type=ReplicaManager,name=IsrExpandsPerSec", "Count"))
                .isEqualTo(0L);
        assertThat((long) read("kafka.server:type=BrokerTopicMetrics,name=BytesInPerSec", "Count"))
                .isPositive();
        assertThat(read("kafka.server:type=BrokerTopicMetrics,name=BytesOutPerSec", "Count"))
                .isEqualTo(0L);
        assertThat(read(RECORDS_IN + ",topic=orders", "Count")).isEqualTo(10L);
        assertThat(read(RECORDS_IN, "RateUnit")).hasToString("SECONDS");
    }

    @Test
    void aDeletedTopicLosesItsBeansButTheTotalStays() throws JMException {
        publish(1);
        client.produce(1, client.create("orders", List.of(1)), 1, "record");
        cluster.simulation.runFor(5000);
        assertThat(names("kafka.server:topic=orders,*")).hasSize(3);

        client.call(
                1,
                DeleteTopicsRequest.builder()
                        .topicNames(List.of("orders"))
                        .timeoutMs(10_000)
                        .build(),
                5);
        cluster.simulation.runFor(5000);

        assertThat(names("kafka.server:topic=orders,*")).isEmpty();
        assertThat(read(RECORDS_IN, "Count")).isEqualTo(1L);
    }

    @Test
    void twoBrokersShareAServerAndLeaveNothingInIt() throws JMException {
        KafkaBeans first = publish(1);
        KafkaBeans second = publish(2);
        assertThat(names("kafka.*:*")).hasSize(18);

        first.close();
        assertThat(names("kafka.*:*")).hasSize(9).isEqualTo(names("kafka.*:broker=2,*"));

        second.close();
        cluster.simulation.runFor(10_000);
        assertThat(names("kafka.*:*")).isEmpty();
    }

    private KafkaBeans publish(int broker) {
        Simulation simulation = cluster.simulation;
        var beans = new KafkaBeans(
                cluster.broker(broker).console().metrics(),
                new Environment(simulation, simulation.newScheduler(), simulation.random()),
                () -> server);
        simulation.runReady();
        return beans;
    }

    private Object read(String name, String attribute) throws JMException {
        return server.getAttribute(new ObjectName(name), attribute);
    }

    private Set<ObjectName> names(String pattern) throws JMException {
        return server.queryNames(new ObjectName(pattern), null);
    }
}
