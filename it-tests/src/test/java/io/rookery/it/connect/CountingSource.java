package io.rookery.it.connect;

import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.source.ExactlyOnceSupport;
import org.apache.kafka.connect.source.SourceConnector;
import org.apache.kafka.connect.source.SourceRecord;
import org.apache.kafka.connect.source.SourceTask;

/** Counts for ever, from where the worker says that it has got to. */
public final class CountingSource extends SourceConnector {
    static final String TOPIC = "numbers";

    @Override
    public String version() {
        return "1";
    }

    @Override
    public ConfigDef config() {
        return new ConfigDef();
    }

    @Override
    public ExactlyOnceSupport exactlyOnceSupport(Map<String, String> settings) {
        return ExactlyOnceSupport.SUPPORTED;
    }

    @Override
    public void start(Map<String, String> settings) {}

    @Override
    public Class<Counter> taskClass() {
        return Counter.class;
    }

    @Override
    public List<Map<String, String>> taskConfigs(int maxTasks) {
        return List.of(Map.of());
    }

    @Override
    public void stop() {}

    /** Each poll becomes a transaction. */
    public static final class Counter extends SourceTask {
        private static final Map<String, String> PARTITION = Map.of("counter", "only");
        private static final String NEXT = "next";
        private static final int PER_POLL = 5;
        private static final int POLL_MILLIS = 10;

        private long next;

        @Override
        public String version() {
            return "1";
        }

        @Override
        public void start(Map<String, String> settings) {
            Map<String, Object> stored = context.offsetStorageReader().offset(PARTITION);
            next = stored == null ? 0 : (Long) stored.get(NEXT);
        }

        @Override
        public List<SourceRecord> poll() throws InterruptedException {
            // A real source waits for its data too. If a whole transaction fits between two steps of the Java
            // producer's
            // sender, that sends the commit ahead of the records, and every broker must refuse it.
            Thread.sleep(POLL_MILLIS);
            next += PER_POLL;
            return LongStream.range(next - PER_POLL, next)
                    .mapToObj(number -> new SourceRecord(
                            PARTITION, Map.of(NEXT, number + 1), TOPIC, Schema.STRING_SCHEMA, String.valueOf(number)))
                    .toList();
        }

        @Override
        public void stop() {}
    }
}
