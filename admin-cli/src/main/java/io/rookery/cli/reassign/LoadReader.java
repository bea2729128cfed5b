package io.rookery.cli.reassign;

import io.rookery.cli.client.AdminConnection;
import io.rookery.cli.client.BrokerCalls;
import io.rookery.cli.client.ControllerCalls;
import io.rookery.cli.client.DescribedPartition;
import io.rookery.cli.client.ReplicaSizes;
import io.rookery.cli.console.CommandException;
import io.rookery.cli.console.Console;
import io.rookery.cli.console.Words;
import io.rookery.healing.balance.LoadReports;
import io.rookery.healing.plan.Traffic;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.Grouping;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.message.DescribeLoadRequest;
import io.rookery.protocol.message.DescribeLoadResponse;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import org.apache.kafka.common.Node;

/**
 * Measures traffic from two looks at the brokers. For one that cannot report its load, as Kafka's cannot, the growth of
 * its logs stands for the bytes in, and the bytes out are not known.
 */
final class LoadReader {
    private static final int USUAL_SECONDS = 10;
    /** Bytes a second in the whole cluster. So little cannot change a plan. */
    private static final long QUIET = 1 << 20;

    private final AdminConnection connection;
    private final BrokerCalls calls;
    private final Set<Integer> brokers;
    private final List<Node> rookeries = new ArrayList<>();
    private Map<TopicPartition, Traffic> traffic = Map.of();

    LoadReader(AdminConnection connection) {
        this.connection = connection;
        calls = new BrokerCalls(connection.cluster(), AdminConnection.BRIEFLY_MILLIS);
        Map<Integer, Node> nodes = connection.brokers();
        brokers = nodes.keySet();
        calls.describeLogDirs(nodes.values()).forEach((node, answer) -> {
            if (answer.strayLogs() != null) {
                rookeries.add(node);
            }
        });
    }

    /** @param seconds if empty, the usual time, unless the first second shows that the cluster is quiet */
    void measureTraffic(Optional<Integer> seconds, Console console) {
        int wanted = seconds.orElse(USUAL_SECONDS);
        if (wanted == 0) {
            return;
        }
        LoadReports first = look();
        if (seconds.isEmpty()) {
            pause(1);
            if (look().trafficSince(first).values().stream()
                            .mapToLong(flow -> flow.bytesIn() + flow.bytesOut())
                            .sum()
                    < QUIET) {
                return;
            }
        }
        console.note("Measuring traffic for %s.".formatted(Words.count(wanted, "second")));
        pause(seconds.isEmpty() ? wanted - 1 : wanted);
        traffic = look().trafficSince(first);
    }

    /** The cluster as it is now, with the traffic that was measured. */
    ClusterLayoutReader takeLayout() {
        List<Integer> drained = new ControllerCalls(connection).abilities().drained();
        return ClusterLayoutReader.take(connection, new ClusterLoad(traffic, new LoadReports(reports()), drained));
    }

    private Map<Integer, DescribeLoadResponse> reports() {
        Map<Integer, DescribeLoadResponse> reports = new TreeMap<>();
        calls.<DescribeLoadResponse>call(
                        rookeries.stream().collect(Collectors.toMap(node -> node, node -> DescribeLoadRequest.DEFAULT)),
                        0)
                .forEach((node, answer) -> {
                    if (answer.errorCode() == ErrorCode.NONE) {
                        reports.put(node.id(), answer);
                    }
                });
        // An earlier Rookery hangs up. Its later looks must be of the same kind as its first.
        rookeries.removeIf(node -> !reports.containsKey(node.id()));
        return reports;
    }

    private LoadReports look() {
        Map<Integer, DescribeLoadResponse> reports = reports();
        Set<Integer> others = new TreeSet<>(brokers);
        others.removeAll(reports.keySet());
        if (!others.isEmpty()) {
            List<DescribedPartition> partitions = connection.allPartitions();
            ReplicaSizes sizes = ReplicaSizes.read(connection, others);
            long nowMillis = TimeUnit.NANOSECONDS.toMillis(System.nanoTime());
            others.forEach(broker -> reports.put(broker, fromSizes(broker, partitions, sizes, nowMillis)));
        }
        return new LoadReports(reports);
    }

    /** No leader epoch is negative, so such a report is never compared with a broker's own. */
    static DescribeLoadResponse fromSizes(
            int broker, List<DescribedPartition> partitions, ReplicaSizes sizes, long nowMillis) {
        List<DescribedPartition> led = partitions.stream()
                .filter(partition -> partition.leader().equals(Optional.of(broker)))
                .toList();
        return new DescribeLoadResponse(
                ErrorCode.NONE,
                nowMillis,
                List.of(),
                Grouping.byTopic(
                        led,
                        partition -> partition.id().topic(),
                        (topic, ofTopic) -> new DescribeLoadResponse.Topic(
                                topic,
                                0,
                                ofTopic.stream()
                                        .flatMap(partition -> sizes.of(partition.id(), broker).stream()
                                                .map(size -> new DescribeLoadResponse.Partition(
                                                        partition.id().partition(), -1, size, size)))
                                        .toList())));
    }

    private static void pause(int seconds) {
        try {
            TimeUnit.SECONDS.sleep(seconds);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new CommandException("Interrupted. Nothing was reassigned.", e);
        }
    }
}
