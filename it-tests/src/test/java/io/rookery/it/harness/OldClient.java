package io.rookery.it.harness;

import java.beans.Expression;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.Future;
import java.util.stream.Stream;

/** A Java client of an old release, in a class loader of its own. The build copies its jars. */
public final class OldClient implements AutoCloseable {
    private static final String KAFKA = "org.apache.kafka.";

    private final String bootstrapServers;
    private final URLClassLoader loader;
    private final ClassLoader usualLoader = Thread.currentThread().getContextClassLoader();

    /** Until it is closed, this thread looks up classes by name in that release, as its settings need. */
    public OldClient(String release, String bootstrapServers) throws Exception {
        this.bootstrapServers = bootstrapServers;
        List<URL> jars = new ArrayList<>();
        try (Stream<Path> files = Files.list(Path.of("target/old-clients", release))) {
            for (Path jar : files.toList()) {
                jars.add(jar.toUri().toURL());
            }
        }
        for (String shared : List.of("org.slf4j.Logger", "org.xerial.snappy.SnappyOutputStream")) {
            jars.add(Class.forName(shared).getProtectionDomain().getCodeSource().getLocation());
        }
        loader = new URLClassLoader(jars.toArray(URL[]::new), ClassLoader.getPlatformClassLoader());
        Thread.currentThread().setContextClassLoader(loader);
    }

    /** Sends the values as one batch, and returns their offsets. */
    public List<Long> produce(String topic, String codec, List<String> values) throws Exception {
        Properties settings = settings("key.serializer", "value.serializer", "StringSerializer");
        settings.putAll(Map.of("compression.type", codec, "acks", "all", "linger.ms", "60000", "retries", "100"));
        try (var producer = (AutoCloseable) create("clients.producer.KafkaProducer", settings)) {
            List<Future<?>> sent = new ArrayList<>();
            for (String value : values) {
                sent.add((Future<?>) call(producer, "send", create("clients.producer.ProducerRecord", topic, value)));
            }
            call(producer, "flush");
            List<Long> offsets = new ArrayList<>();
            for (Future<?> outcome : sent) {
                offsets.add((Long) call(outcome.get(), "offset"));
            }
            return offsets;
        }
    }

    /** Joins the group, reads at least this many values from where it had got to, commits and leaves. */
    public List<String> consume(String topic, String group, int count) throws Exception {
        Properties settings = settings("key.deserializer", "value.deserializer", "StringDeserializer");
        settings.putAll(Map.of(
                "group.id",
                group,
                "auto.offset.reset",
                "earliest",
                "enable.auto.commit",
                "false",
                "fetch.max.wait.ms",
                "50"));
        List<String> values = new ArrayList<>();
        try (var consumer = (AutoCloseable) create("clients.consumer.KafkaConsumer", settings)) {
            call(consumer, "subscribe", new ArrayList<>(List.of(topic)));
            Patience.waitFor(count + " records").pollInSameThread().until(() -> {
                for (Object record : (Iterable<?>) call(consumer, "poll", 100L)) {
                    values.add((String) call(record, "value"));
                }
                return values.size() >= count;
            });
            call(consumer, "commitSync");
        }
        return values;
    }

    @Override
    public void close() throws IOException {
        Thread.currentThread().setContextClassLoader(usualLoader);
        loader.close();
    }

    private Properties settings(String forKeys, String forValues, String converter) {
        var settings = new Properties();
        String name = KAFKA + "common.serialization." + converter;
        settings.putAll(Map.of("bootstrap.servers", bootstrapServers, forKeys, name, forValues, name));
        return settings;
    }

    private Object create(String name, Object... arguments) throws Exception {
        return call(loader.loadClass(KAFKA + name), "new", arguments);
    }

    private static Object call(Object target, String method, Object... arguments) throws Exception {
        return new Expression(target, method, arguments).getValue();
    }
}
