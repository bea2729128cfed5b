package io.rookery.api.metrics;

import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.message.Api;
import java.util.Collections;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.Stream;

/** What clients and followers have moved through one topic on this broker. */
public final class TopicTraffic {
    /** What is counted. */
    public enum Flow {
        BYTES_IN,
        RECORDS_IN,
        BYTES_OUT,
        REPLICATION_BYTES_OUT,
        /** Each counts once for every reader that is moved past it. */
        EXPIRED_RECORDS
    }

    /** A kind of error in an answer for one partition. */
    public record Failure(Api api, ErrorCode error) {}

    private final LongAdder[] flows =
            Stream.of(Flow.values()).map(flow -> new LongAdder()).toArray(LongAdder[]::new);
    private final Map<Failure, Long> failures = new ConcurrentHashMap<>();

    TopicTraffic() {}

    @SuppressWarnings("EnumOrdinal") // The index never leaves this class.
    private LongAdder counter(Flow flow) {
        return flows[flow.ordinal()];
    }

    public void add(Flow flow, long amount) {
        counter(flow).add(amount);
    }

    public long total(Flow flow) {
        return counter(flow).sum();
    }

    public void failed(Api api, ErrorCode error) {
        failures.merge(new Failure(api, error), 1L, Long::sum);
    }

    public Map<Failure, Long> failures() {
        return Collections.unmodifiableMap(failures);
    }
}
