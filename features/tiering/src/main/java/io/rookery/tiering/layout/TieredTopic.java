package io.rookery.tiering.layout;

import io.netty.buffer.ByteBuf;
import java.util.Collections;
import java.util.Map;
import java.util.TreeMap;

/**
 * What a restore needs to create a topic again. Each head has it, so the head with the highest sequence has the latest.
 *
 * @param settings the topic's own, without the brokers' defaults and those that only brokers set
 */
public record TieredTopic(String name, int partitions, int replicationFactor, Map<String, String> settings) {
    void write(ByteBuf out) {
        ObjectFormat.writeText(out, name);
        out.writeInt(partitions).writeInt(replicationFactor);
        ObjectFormat.writeList(out, new TreeMap<>(settings).entrySet(), setting -> {
            ObjectFormat.writeText(out, setting.getKey());
            ObjectFormat.writeText(out, setting.getValue());
        });
    }

    static TieredTopic read(ByteBuf in) {
        String name = ObjectFormat.readText(in);
        int partitions = in.readInt();
        int replicationFactor = in.readInt();
        Map<String, String> settings = new TreeMap<>();
        ObjectFormat.readList(in, () -> Map.entry(ObjectFormat.readText(in), ObjectFormat.readText(in)))
                .forEach(setting -> settings.put(setting.getKey(), setting.getValue()));
        return new TieredTopic(name, partitions, replicationFactor, Collections.unmodifiableMap(settings));
    }
}
