package io.rookery.cli.client;

import static java.util.Objects.requireNonNull;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.rookery.protocol.Records;
import io.rookery.protocol.message.DescribeLogDirsRequest;
import io.rookery.protocol.message.DescribeLogDirsResponse;
import io.rookery.protocol.message.Request;
import io.rookery.protocol.message.RequestHeader;
import io.rookery.protocol.message.Response;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.apache.kafka.clients.ClientUtils;
import org.apache.kafka.clients.admin.AdminClientConfig;
import org.apache.kafka.common.Node;
import org.apache.kafka.common.metrics.Metrics;
import org.apache.kafka.common.network.ByteBufferSend;
import org.apache.kafka.common.network.NetworkSend;
import org.apache.kafka.common.network.Selectable;
import org.apache.kafka.common.network.Selector;
import org.apache.kafka.common.utils.Time;
import org.apache.kafka.common.utils.internals.LogContext;

/**
 * Sends requests that have Rookery's own tagged fields, which the admin client cannot. The connections are still those of
 * Kafka's client, so every TLS and SASL property works as it does there.
 */
public record BrokerCalls(ClusterOptions cluster, int timeoutMillis) {
    public static final int PATIENCE_MILLIS = 30_000;
    private static final int POLL_MILLIS = 100;
    private static final int DESCRIBE_LOG_DIRS_VERSION = 2;

    /** The directories and the stray logs, without the replicas. */
    public Map<Node, DescribeLogDirsResponse> describeLogDirs(Collection<Node> brokers) {
        return describeLogDirs(brokers, new DescribeLogDirsRequest(List.of(), true));
    }

    Map<Node, DescribeLogDirsResponse> describeLogDirs(Collection<Node> brokers, DescribeLogDirsRequest request) {
        return call(
                brokers.stream().collect(Collectors.toMap(broker -> broker, broker -> request)),
                DESCRIBE_LOG_DIRS_VERSION);
    }

    /**
     * Asks the brokers side by side. One that cannot be reached, or does not answer in time, is left out of the result.
     */
    public <R extends Response> Map<Node, R> call(Map<Node, ? extends Request<R>> requests, int version) {
        var config = new AdminClientConfig(cluster.clientProperties(Map.of()));
        var context = new LogContext();
        try (var metrics = new Metrics();
                var selector = new Selector(
                        Selector.NO_IDLE_TIMEOUT_MS,
                        metrics,
                        Time.SYSTEM,
                        "rookery",
                        ClientUtils.createChannelBuilder(config, Time.SYSTEM, context),
                        context)) {
            return exchange(selector, requests, version);
        } catch (IOException failure) {
            throw ClientFailures.cannot("ask the brokers", failure);
        }
    }

    private <R extends Response> Map<Node, R> exchange(
            Selector selector, Map<Node, ? extends Request<R>> requests, int version) throws IOException {
        Map<String, Node> open = new HashMap<>();
        requests.keySet().stream()
                .filter(broker -> connect(selector, broker))
                .forEach(broker -> open.put(broker.idString(), broker));
        Set<Node> asked = new HashSet<>();
        Map<Node, R> answers = new TreeMap<>(Comparator.comparingInt(Node::id));
        long deadline = Time.SYSTEM.hiResClockMs() + timeoutMillis;
        while (!open.isEmpty() && Time.SYSTEM.hiResClockMs() < deadline) {
            selector.poll(POLL_MILLIS);
            for (var receive : selector.completedReceives()) {
                Node broker = requireNonNull(open.remove(receive.source()));
                Request<R> request = requireNonNull(requests.get(broker));
                answers.put(
                        broker,
                        header(request, version).readResponse(request, Unpooled.wrappedBuffer(receive.payload())));
            }
            open.keySet().removeAll(selector.disconnected().keySet());
            open.forEach((id, broker) -> {
                if (selector.isChannelReady(id) && asked.add(broker)) {
                    selector.send(new NetworkSend(id, frame(requireNonNull(requests.get(broker)), version)));
                }
            });
        }
        return answers;
    }

    private static boolean connect(Selector selector, Node broker) {
        try {
            selector.connect(
                    broker.idString(),
                    new InetSocketAddress(broker.host(), broker.port()),
                    Selectable.USE_DEFAULT_BUFFER_SIZE,
                    Selectable.USE_DEFAULT_BUFFER_SIZE);
            return true;
        } catch (IOException unreachable) {
            return false;
        }
    }

    private static ByteBufferSend frame(Request<?> request, int version) {
        ByteBuf bytes = Unpooled.buffer();
        header(request, version).writeRequest(request, bytes, Records::copyTo);
        return ByteBufferSend.sizePrefixed(bytes.nioBuffer());
    }

    private static RequestHeader header(Request<?> request, int version) {
        return new RequestHeader(request.api(), version, 0, "rookery");
    }
}
