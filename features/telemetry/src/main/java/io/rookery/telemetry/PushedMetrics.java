package io.rookery.telemetry;

import io.opentelemetry.proto.common.v1.KeyValue;
import io.opentelemetry.proto.metrics.v1.Metric;
import io.opentelemetry.proto.metrics.v1.MetricsData;
import io.opentelemetry.proto.metrics.v1.NumberDataPoint;
import io.rookery.protocol.ApiException;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.message.PushTelemetryRequest;
import io.rookery.protocol.records.Codec;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.zip.GZIPInputStream;

/** Turns a push into series. Only this class loads the libraries for OpenTelemetry's format. */
final class PushedMetrics {

    private PushedMetrics() {}

    /** The gauges and sums that were asked for, by their labels. Throws an {@link ApiException} for a bad push. */
    static Map<Map<String, String>, Double> read(
            PushTelemetryRequest push, RequestedMetrics requested, TelemetryClient client, int maxBytes) {
        Map<Map<String, String>, Double> series = new LinkedHashMap<>();
        parse(push, maxBytes).getResourceMetricsList().stream()
                .flatMap(resource -> resource.getScopeMetricsList().stream())
                .flatMap(scope -> scope.getMetricsList().stream())
                .filter(metric -> requested.includes(metric.getName()))
                .forEach(metric -> pointsOf(metric)
                        .forEach(point -> series.put(
                                labels(client, metric, point),
                                point.hasAsInt() ? point.getAsInt() : point.getAsDouble())));
        return series;
    }

    private static MetricsData parse(PushTelemetryRequest push, int maxBytes) {
        boolean compressed = push.compressionType() != Codec.NONE.id();
        if (compressed && push.compressionType() != Codec.GZIP.id()) {
            throw new ApiException(ErrorCode.UNSUPPORTED_COMPRESSION_TYPE, "Only gzip is accepted.");
        }
        var sent = new ByteArrayInputStream(push.metrics().toArray());
        try (InputStream in = compressed ? new GZIPInputStream(sent) : sent) {
            byte[] bytes = in.readNBytes(maxBytes);
            if (in.read() >= 0) {
                throw new ApiException(ErrorCode.TELEMETRY_TOO_LARGE, "The metrics exceed telemetry.max.bytes.");
            }
            return MetricsData.parseFrom(bytes);
        } catch (IOException malformed) {
            throw new ApiException(ErrorCode.INVALID_RECORD, "The metrics are not in OpenTelemetry's format.");
        }
    }

    private static List<NumberDataPoint> pointsOf(Metric metric) {
        return metric.hasSum()
                ? metric.getSum().getDataPointsList()
                : metric.getGauge().getDataPointsList();
    }

    /** The broker's labels come last, so that no client can pass for another. */
    private static Map<String, String> labels(TelemetryClient client, Metric metric, NumberDataPoint point) {
        Map<String, String> labels = new TreeMap<>();
        for (KeyValue attribute : point.getAttributesList()) {
            String label = attribute.getKey().replaceAll("[^a-zA-Z0-9]+", "_");
            if (label.matches("[a-zA-Z].*")) {
                var value = attribute.getValue();
                labels.put(label, value.hasIntValue() ? String.valueOf(value.getIntValue()) : value.getStringValue());
            }
        }
        labels.put("metric", metric.getName());
        labels.put("client_id", client.clientId());
        labels.put("client_instance_id", client.instanceId().toString());
        labels.put("principal", client.principal().toString());
        return labels;
    }
}
