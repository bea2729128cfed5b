package io.rookery.settings;

import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Collectors;

final class TestSettings {
    private TestSettings() {}

    /** The least that a broker needs, and then the given key=value lines. */
    static BrokerSettings broker(String... lines) {
        Map<String, String> given = new HashMap<>(Map.of("zookeeper.connect", "localhost:2181"));
        given.putAll(pairs(lines));
        return BrokerSettings.of(given);
    }

    static Map<String, String> pairs(String... lines) {
        return Arrays.stream(lines)
                .map(line -> line.split("=", 2))
                .collect(Collectors.toMap(pair -> pair[0], pair -> pair[1]));
    }
}
