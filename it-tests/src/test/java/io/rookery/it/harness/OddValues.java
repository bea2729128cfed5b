package io.rookery.it.harness;

import java.util.List;
import java.util.random.RandomGenerator;
import java.util.stream.Stream;

/** Texts for a setting, sound and unsound. */
public final class OddValues {
    private static final List<String> PADDING = List.of("", "", " ", "\t", "\r\n", "\u0000", "\u2003", "\u00a0");
    private static final List<String> WHOLE = words(
            "-3|-2|-1|-01|0|1|+2|007|14|23|1048576|1048577|2097154|2147483648|9223372036854775807|1.0|1e3|\u0664\u0662");

    private OddValues() {}

    /** The type is the name of one of Kafka's. */
    public static List<String> of(String key, String type) {
        List<String> particular =
                switch (type) {
                    case "INT", "LONG", "SHORT" -> WHOLE;
                    case "DOUBLE" -> words("-0.0|0|.5|1|1.5|-1|1e-1|0x1p-1|0.5d|0,5|NaN|Infinity");
                    case "BOOLEAN" -> words("true|false|TRUE|False|yes|1");
                    default -> forText(key);
                };
        return Stream.concat(particular.stream(), Stream.of("", "null", "auto")).toList();
    }

    public static String padded(String text, RandomGenerator random) {
        return pick(PADDING, random) + text + pick(PADDING, random);
    }

    public static <T> T pick(List<T> items, RandomGenerator random) {
        return items.get(random.nextInt(items.size()));
    }

    private static List<String> forText(String key) {
        return words(
                switch (key.replaceFirst("^(log|leader|follower)\\.", "")) {
                    case "cleanup.policy" ->
                        "compact|delete|compact,delete|delete , compact|compact,compact|compact,|,delete|,"
                                + "|compact,,delete|compact,\u2003delete|Compact|[compact]|none";
                    case "replication.throttled.replicas" ->
                        "*|*,|*,*|*,0:1|0:1|0:1,1:2|0:1, 1:2|0:1,,1:1|0:1,|,|0 : 1|00:01"
                                + "|0:2147483647|0:2147483648|99999999999:1|-1:1|0|\u0664:1";
                    case "message.format.version" ->
                        "0.8.2|0.8.2-IV0|0.8|0.10.2.1|0.10.0-IV2|1.1.1|2.8-IV1|2.8-IV2|2.9|3.0-IV4|3.0."
                                + "|3.0.x|3.0..1|3.0-IV1.2|3.7-IV4|3.9|3.9-iv0|3.10|4.0|4.0.0|4.0-IV1|4.0-IV2|3";
                    case "compression.type" -> "producer|uncompressed|none|gzip|ZSTD|lz4,";
                    case "message.timestamp.type" -> "CreateTime|LogAppendTime|createtime|NoTimestampType";
                    case "max.connections.per.ip.overrides" ->
                        "127.0.0.1:50|127.0.0.1 : 50, 127.0.0.2:+7|,127.0.0.1:50|127.0.0.1:50,"
                                + "|::1:50|[::1]:50|127.0.0.1|127.0.0.1:2147483648|127.0.0.1:5,,127.0.0.2:5|127.0.0.0/8:5|,";
                    case "listeners", "advertised.listeners" ->
                        "PLAINTEXT://:9092|plaintext://localhost:09092|PLAINTEXT://::1:9092"
                                + "|PLAINTEXT://[::1]:9092|PLAINTEXT://[localhost]:9092|PLAINTEXT://a_b:9092,|localhost:9092";
                    case "listener.security.protocol.map" ->
                        "PLAINTEXT:PLAINTEXT|plaintext : plaintext , A:ssl,|PLAINTEXT";
                    case "zookeeper.connect" -> "a|a:2181,|a:2181,,b:2181/kafka|[::1]:2181/";
                    case "inter.broker.protocol.version" -> "3.9|3.9.2|3.9-IV0|3.9.0-SNAPSHOT|3.9-IV0.1";
                    case "inter.broker.listener.name", "security.inter.broker.protocol" -> "PLAINTEXT|plaintext";
                    case "ssl.client.auth" -> "required|REQUIRED|None";
                    case "ssl.keystore.type", "ssl.truststore.type" -> "JKS|pkcs12";
                    case "sasl.enabled.mechanisms" -> "PLAIN|PLAIN , GSSAPI|PLAIN,";
                    default -> "text";
                });
    }

    private static List<String> words(String text) {
        return List.of(text.split("\\|"));
    }
}
