package io.rookery.telemetry;

import com.google.re2j.Pattern;
import io.rookery.api.route.ClientPatterns;
import io.rookery.protocol.ApiException;
import io.rookery.protocol.ErrorCode;
import io.rookery.runtime.Quoting;
import io.rookery.settings.DataType;
import io.rookery.settings.SettingDescription;
import io.rookery.settings.SettingSource;
import io.rookery.settings.SettingValue;
import io.rookery.settings.ValueType;
import io.rookery.settings.ValueTypes;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Asks some clients for some of their metrics.
 *
 * @param metrics prefixes of names
 * @param match patterns that a client's properties must all match
 */
record MetricsSubscription(List<String> metrics, int intervalMillis, Map<String, Pattern> match) {
    static final String ALL_METRICS = "*";
    static final int DEFAULT_INTERVAL_MILLIS = 300_000;

    private static final String METRICS = "metrics";
    private static final String INTERVAL = "interval.ms";
    private static final String MATCH = "match";
    private static final ValueType<Integer> INTERVALS = ValueTypes.integers(100, 3_600_000);

    /** Throws an {@link ApiException} for the first thing that is wrong. */
    static MetricsSubscription parse(Map<String, String> configs) {
        for (String name : configs.keySet()) {
            if (!List.of(METRICS, INTERVAL, MATCH).contains(name)) {
                throw new ApiException(
                        ErrorCode.INVALID_REQUEST,
                        "A subscription has no setting %s. Use metrics, interval.ms or match."
                                .formatted(Quoting.quote(name)));
            }
        }
        int interval = INTERVALS
                .read(configs.getOrDefault(INTERVAL, String.valueOf(DEFAULT_INTERVAL_MILLIS)))
                .orElseThrow(() -> new ApiException(
                        ErrorCode.INVALID_REQUEST, "interval.ms must be " + INTERVALS.allowed() + "."));
        Map<String, Pattern> match = new HashMap<>();
        for (String condition : entries(configs, MATCH)) {
            String[] parts = condition.split("=", 2);
            if (parts.length < 2 || !TelemetryClient.PROPERTIES.contains(parts[0].strip())) {
                throw new ApiException(
                        ErrorCode.INVALID_CONFIG,
                        "%s is no condition of match. Write PROPERTY=PATTERN, with one of %s."
                                .formatted(Quoting.quote(condition), String.join(", ", TelemetryClient.PROPERTIES)));
            }
            try {
                match.put(parts[0].strip(), ClientPatterns.compile(parts[1].strip()));
            } catch (ApiException malformed) {
                throw new ApiException(ErrorCode.INVALID_CONFIG, String.valueOf(malformed.getMessage()));
            }
        }
        return new MetricsSubscription(entries(configs, METRICS), interval, match);
    }

    static List<SettingDescription> describe(Map<String, String> configs) {
        return List.of(
                describe(
                        configs,
                        INTERVAL,
                        DataType.INT,
                        String.valueOf(DEFAULT_INTERVAL_MILLIS),
                        "How often the clients push."),
                describe(
                        configs,
                        MATCH,
                        DataType.LIST,
                        "",
                        "The clients that are asked, as PROPERTY=PATTERN. All, if it is empty."),
                describe(configs, METRICS, DataType.LIST, "", "Prefixes of the names of the metrics, or * for all."));
    }

    boolean covers(TelemetryClient client) {
        return match.entrySet().stream()
                .allMatch(condition -> condition.getValue().matches(client.property(condition.getKey())));
    }

    private static SettingDescription describe(
            Map<String, String> configs, String name, DataType type, String byDefault, String documentation) {
        var value = new SettingValue(
                name,
                configs.getOrDefault(name, byDefault),
                configs.containsKey(name) ? SettingSource.CLIENT_METRICS : SettingSource.DEFAULT);
        return new SettingDescription(value, List.of(value), type, false, false, documentation);
    }

    private static List<String> entries(Map<String, String> configs, String name) {
        return ValueTypes.text().list().read(configs.getOrDefault(name, "")).orElseThrow();
    }
}
