package io.rookery.telemetry;

import static org.assertj.core.api.Assertions.assertThat;

import io.opentelemetry.proto.common.v1.AnyValue;
import io.opentelemetry.proto.common.v1.KeyValue;
import io.opentelemetry.proto.metrics.v1.MetricsData;
import io.rookery.protocol.Bytes;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.Uuid;
import io.rookery.protocol.message.ApiVersionsRequest;
import io.rookery.protocol.message.GetTelemetrySubscriptionsRequest;
import io.rookery.protocol.message.GetTelemetrySubscriptionsResponse;
import io.rookery.protocol.message.IncrementalAlterConfigsRequest;
import io.rookery.protocol.message.IncrementalAlterConfigsResponse;
import io.rookery.protocol.message.ListConfigResourcesRequest;
import io.rookery.protocol.message.ListConfigResourcesResponse;
import io.rookery.protocol.message.PushTelemetryRequest;
import io.rookery.protocol.records.Codec;
import io.rookery.simulator.HttpReader;
import io.rookery.simulator.SimulatedClient;
import io.rookery.simulator.SimulatedCluster;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;

class TelemetryTest {
    private static final Uuid INSTANCE = new Uuid(7, 7);

    private final SimulatedCluster cluster =
            new SimulatedCluster(2).with("telemetry.max.bytes", 2000).start(1, 2, 3);
    private final SimulatedClient client = cluster.newClient();
    private final HttpReader http = new HttpReader(cluster, 1);

    @Test
    void aClientIsAskedForWhatTheSubscriptionsThatMatchItName() {
        client.call(1, new ApiVersionsRequest("shop-lib", "2", null, -1, false));
        assertThat(ask().requestedMetrics()).isEmpty();

        set("a", "metrics", "producer.,consumer.", "match", "client_software_name=shop-.*", "interval.ms", "5000");
        set("b", "metrics", "*", "match", "client_software_name=shop", "interval.ms", "100");
        set("c", "metrics", "admin.");

        assertThat(ask().requestedMetrics()).containsExactly("admin.", "consumer.", "producer.");
        assertThat(ask().pushIntervalMs()).isEqualTo(5000);
        assertThat(client.call(2, ListConfigResourcesRequest.DEFAULT, 0).configResources())
                .extracting(ListConfigResourcesResponse.Resource::resourceName)
                .containsExactly("a", "b", "c");
    }

    @Test
    void pushedMetricsAreShownUntilTheClientFallsSilent() throws IOException {
        set("a", "metrics", "producer.", "interval.ms", "2000");

        assertThat(push(ask().subscriptionId(), Codec.GZIP, gzip(metrics("producer.rate", "other.rate"))))
                .isEqualTo(ErrorCode.NONE);

        assertThat(shown()).hasSize(1).allSatisfy((series, value) -> {
            assertThat(series)
                    .contains("metric=\"producer.rate\"", "node_id=\"a\\\"b\"", "principal=\"User:ANONYMOUS\"");
            assertThat(value).isEqualTo(1.5);
        });
        cluster.simulation.runFor(6000);
        assertThat(shown()).isEmpty();
    }

    @Test
    void aBadPushIsRefused() throws IOException {
        set("a", "metrics", "*");
        int id = ask().subscriptionId();

        assertThat(push(id, Codec.GZIP, gzip(new byte[2001]))).isEqualTo(ErrorCode.TELEMETRY_TOO_LARGE);
        assertThat(push(id, Codec.NONE, new byte[] {-1})).isEqualTo(ErrorCode.INVALID_RECORD);
        assertThat(push(id, Codec.LZ4, metrics("a"))).isEqualTo(ErrorCode.UNSUPPORTED_COMPRESSION_TYPE);
        set("a", "interval.ms", "100");
        assertThat(push(id, Codec.NONE, metrics("a"))).isEqualTo(ErrorCode.UNKNOWN_SUBSCRIPTION_ID);
        assertThat(shown()).isEmpty();
    }

    @Test
    void aBadSubscriptionIsRefusedWithItsCure() {
        assertThat(alter("a", "interval.ms", "1").errorMessage()).contains("interval.ms must be");
        assertThat(alter("a", "metric", "*").errorMessage()).contains("Use metrics");
        assertThat(alter("a", "match", "colour=red").errorMessage()).contains("client_id");
        assertThat(alter("a", "match", "client_id=(").errorMessage()).contains("RE2");
        assertThat(alter("../a", "metrics", "*").errorMessage()).contains("cannot name");
        assertThat(client.call(2, ListConfigResourcesRequest.DEFAULT, 0).configResources())
                .isEmpty();
    }

    private Map<String, Double> shown() {
        Map<String, Double> series = new HashMap<>(http.metrics());
        series.keySet().removeIf(name -> !name.startsWith("rookery_client_telemetry{"));
        return series;
    }

    private GetTelemetrySubscriptionsResponse ask() {
        client.call(1, new GetTelemetrySubscriptionsRequest(INSTANCE));
        cluster.simulation.runFor(100);
        return client.call(1, new GetTelemetrySubscriptionsRequest(INSTANCE));
    }

    private ErrorCode push(int subscription, Codec codec, byte[] metrics) {
        return client.call(
                        1,
                        new PushTelemetryRequest(INSTANCE, subscription, false, (byte) codec.id(), Bytes.wrap(metrics)))
                .errorCode();
    }

    private void set(String name, String... namesAndValues) {
        assertThat(alter(name, namesAndValues).errorCode()).isEqualTo(ErrorCode.NONE);
        cluster.simulation.runFor(100);
    }

    private IncrementalAlterConfigsResponse.Result alter(String name, String... namesAndValues) {
        var configs = IntStream.range(0, namesAndValues.length / 2)
                .mapToObj(at -> new IncrementalAlterConfigsRequest.Config(
                        namesAndValues[2 * at], (byte) 0, namesAndValues[2 * at + 1]))
                .toList();
        return client.call(
                        2,
                        new IncrementalAlterConfigsRequest(
                                List.of(new IncrementalAlterConfigsRequest.Resource((byte) 16, name, configs)), false))
                .responses()
                .get(0);
    }

    private static byte[] metrics(String... names) {
        MetricsData.Builder data = MetricsData.newBuilder();
        var scope = data.addResourceMetricsBuilder().addScopeMetricsBuilder();
        for (String name : names) {
            scope.addMetricsBuilder()
                    .setName(name)
                    .getGaugeBuilder()
                    .addDataPointsBuilder()
                    .setAsDouble(1.5)
                    .addAttributes(attribute("node-id", "a\"b"))
                    .addAttributes(attribute("principal", "User:admin"))
                    .addAttributes(attribute("__name__", "up"));
        }
        return data.build().toByteArray();
    }

    private static KeyValue.Builder attribute(String key, String value) {
        return KeyValue.newBuilder().setKey(key).setValue(AnyValue.newBuilder().setStringValue(value));
    }

    private static byte[] gzip(byte[] bytes) throws IOException {
        var compressed = new ByteArrayOutputStream();
        try (var out = new GZIPOutputStream(compressed)) {
            out.write(bytes);
        }
        return compressed.toByteArray();
    }
}
