package io.rookery.telemetry;

import java.util.Collection;
import java.util.List;
import java.util.Objects;

/** What all subscriptions together ask of one client. */
record RequestedMetrics(List<String> prefixes, int intervalMillis) {
    static final RequestedMetrics NOT_KNOWN_YET = new RequestedMetrics(List.of(), 1000);

    static RequestedMetrics of(Collection<MetricsSubscription> subscriptions, TelemetryClient client) {
        List<MetricsSubscription> matching =
                subscriptions.stream().filter(each -> each.covers(client)).toList();
        List<String> prefixes = matching.stream()
                .flatMap(each -> each.metrics().stream())
                .distinct()
                .sorted()
                .toList();
        return new RequestedMetrics(
                prefixes.contains(MetricsSubscription.ALL_METRICS)
                        ? List.of(MetricsSubscription.ALL_METRICS)
                        : prefixes,
                matching.stream()
                        .mapToInt(MetricsSubscription::intervalMillis)
                        .min()
                        .orElse(MetricsSubscription.DEFAULT_INTERVAL_MILLIS));
    }

    /** Every broker works out the same id, so a client may push to any, and none keeps a list of clients. */
    int id() {
        return Objects.hash(prefixes, intervalMillis);
    }

    boolean includes(String metric) {
        return prefixes.stream()
                .anyMatch(prefix -> prefix.equals(MetricsSubscription.ALL_METRICS) || metric.startsWith(prefix));
    }
}
