package io.rookery.tiering.read;

import java.util.LinkedHashMap;
import java.util.Map;

/** How many blocks of each object have lately been read. Its owner guards it. */
final class ReadPace {
    private static final double HALF_LIFE_MILLIS = 500;
    private static final int MAX_OBJECTS = 4096;

    private record Recent(double blocks, long atMillis) {}

    private final Map<String, Recent> byKey = new LinkedHashMap<>(16, 0.75f, true);

    /** Returns them with these. */
    double add(String key, int blocks, long nowMillis) {
        return keep(key, of(key, nowMillis) + blocks, nowMillis);
    }

    /** For the object that a consumer comes to next. */
    void raise(String key, double blocks, long nowMillis) {
        keep(key, Math.max(of(key, nowMillis), blocks), nowMillis);
    }

    private double of(String key, long nowMillis) {
        Recent recent = byKey.get(key);
        return recent == null ? 0 : recent.blocks() * Math.pow(0.5, (nowMillis - recent.atMillis()) / HALF_LIFE_MILLIS);
    }

    private double keep(String key, double blocks, long nowMillis) {
        byKey.put(key, new Recent(blocks, nowMillis));
        if (byKey.size() > MAX_OBJECTS) {
            byKey.remove(byKey.keySet().iterator().next());
        }
        return blocks;
    }
}
