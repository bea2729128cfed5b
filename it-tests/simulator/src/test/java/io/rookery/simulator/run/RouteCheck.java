package io.rookery.simulator.run;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.records.KeyAndHeaderVisitor;
import io.rookery.protocol.records.Marker;
import io.rookery.protocol.records.RecordBatch;
import io.rookery.protocol.records.RecordCursor;
import io.rookery.protocol.records.TestBatches;
import io.rookery.simulator.run.RoutedTopics.Target;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Compares each copy, as its target commits it, with what the source has committed. It works out due and expiry times
 * by itself, from the manual's rules. That no copy comes twice is checked by {@link History}.
 */
final class RouteCheck {
    /** Of two partitions, the Java producer gives these keys the first and the second in turn. */
    static final List<String> KEYS = List.of("order-0", "order-2", "order-1", "order-3");

    /** Each header is {@code name=value}. */
    record Sent(@Nullable String key, String value, List<String> headers, long atMillis) {
        OptionalLong number(String header) {
            return headers.stream()
                    .filter(each -> each.startsWith(header + "="))
                    .mapToLong(each -> Long.parseLong(each.substring(header.length() + 1)))
                    .findFirst();
        }
    }

    /** A record below the source's high watermark. */
    record Stored(
            Sent sent,
            TopicPartition partition,
            long offset,
            long producerId,
            OptionalLong takeMillis,
            long sinceMillis) {
        long dueMillis(Target route) {
            long delay = sent.number("rookery-delay-ms").orElse(route.delayMillis());
            return sent.number("rookery-deliver-at").orElseGet(() -> delay == 0 ? 0 : afterTake(delay));
        }

        long expiryMillis() {
            OptionalLong ttl = sent.number("rookery-ttl-ms");
            return ttl.isPresent() ? afterTake(ttl.getAsLong()) : Long.MAX_VALUE;
        }

        boolean matches(Target route) {
            return !route.onlyEurope() || sent.headers().contains("region=eu");
        }

        private long afterTake(long millis) {
            return millis
                    + takeMillis.orElseThrow(
                            () -> new Violation("%s is stored without the time at which it was taken", this));
        }
    }

    private record DueTogether(TopicPartition source, TopicPartition target, long dueMillis) {}

    private record Copy(Target route, String value) {}

    private final RunContext stage;
    private final Map<String, Sent> sent = new HashMap<>();
    private final List<Stored> inOpenTransactions = new ArrayList<>();
    private final Map<String, Stored> committed = new LinkedHashMap<>();
    private final Set<Copy> copies = new HashSet<>();
    private final Map<DueTogether, Stored> lastCopied = new HashMap<>();

    RouteCheck(RunContext stage) {
        this.stage = stage;
        for (TopicPartition source : stage.routed().sources()) {
            stage.histories().of(source).onCommitted(batch -> noteStored(source, batch));
        }
        for (Target route : stage.routed().targets()) {
            for (TopicPartition target : route.partitions()) {
                stage.histories()
                        .of(target)
                        .onCommitted(batch -> forEachRecord(batch, copy -> noteCopy(route, target, copy)));
            }
        }
    }

    void noteSent(Sent record) {
        sent.put(record.value(), record);
    }

    /** Without those of open and aborted transactions. */
    Stream<Stored> committedIn(TopicPartition source) {
        return committed.values().stream().filter(record -> record.partition().equals(source));
    }

    /** Names a copy that is still missing. One that is not due for many minutes is not waited for. */
    Optional<String> complaint() {
        long horizon = stage.simulation().wallMillis() + 600_000;
        Optional<String> open =
                inOpenTransactions.stream().findFirst().map(record -> record + " is in an open transaction");
        return open.or(() -> stage.routed().targets().stream()
                .flatMap(route -> committed.values().stream()
                        .filter(record -> record.matches(route)
                                && !copies.contains(
                                        new Copy(route, record.sent().value()))
                                && record.dueMillis(route) < horizon
                                && record.expiryMillis() > leadersClockMillis(record))
                        .map(record -> "route %s has not copied %s".formatted(route.name(), record)))
                .findFirst());
    }

    private void noteStored(TopicPartition source, RecordBatch batch) {
        if (batch.isControl()) {
            Marker.in(batch).ifPresent(marker -> endTransaction(source, marker));
            return;
        }
        forEachRecord(batch, cursor -> {
            var record = new Stored(
                    sent.get(cursor.value().toString(UTF_8)),
                    source,
                    cursor.offset(),
                    batch.producerId(),
                    batch.takeTime(),
                    now());
            record.takeMillis().ifPresent(taken -> requireTakenOnItsWay(record, taken));
            if (batch.isTransactional()) {
                inOpenTransactions.add(record);
            } else {
                committed.put(record.sent().value(), record);
            }
        });
    }

    private void endTransaction(TopicPartition source, Marker marker) {
        List<Stored> ended = inOpenTransactions.stream()
                .filter(record -> record.partition().equals(source) && record.producerId() == marker.producerId())
                .toList();
        inOpenTransactions.removeAll(ended);
        if (marker.commits()) {
            ended.forEach(record -> committed.put(record.sent().value(), record));
        }
    }

    private void requireTakenOnItsWay(Stored record, long takeMillis) {
        LongSummaryStatistics clocks = stage.brokers().stream()
                .mapToLong(broker -> clockAt(broker, now()))
                .summaryStatistics();
        if (takeMillis > clocks.getMax()
                || takeMillis < clocks.getMin() - (now() - record.sent().atMillis())) {
            throw new Violation("No broker's clock showed the take time of %s while it was on its way", record);
        }
    }

    private void noteCopy(Target route, TopicPartition target, RecordCursor copy) {
        String value = copy.value().toString(UTF_8);
        Stored record = committed.get(value);
        if (record == null || !record.matches(route)) {
            throw new Violation("%s has a copy of %s, which is not committed or does not match", target, value);
        }
        copies.add(new Copy(route, value));
        long due = record.dueMillis(route);
        if (due > leadersClockMillis(record)) {
            throw new Violation("%s has a copy of %s, %d ms early", target, record, due - leadersClockMillis(record));
        }
        if (record.expiryMillis() <= Math.max(due, slowestClockAt(record.sinceMillis()))) {
            throw new Violation("%s has a copy of %s, which had expired before it could be copied", target, record);
        }
        Stored before = lastCopied.put(new DueTogether(record.partition(), target, due), record);
        if (before != null && before.offset() > record.offset()) {
            throw new Violation("%s has %s before %s, though they are due together", target, before, record);
        }
        requireFaithful(route, target, record, copy);
    }

    private static void requireFaithful(Target route, TopicPartition target, Stored record, RecordCursor copy) {
        String key = record.sent().key();
        List<String> expected = new ArrayList<>(record.sent().headers());
        expected.add("rookery-source-topic=" + record.partition().topic());
        expected.add("rookery-source-partition=" + record.partition().partition());
        expected.add("rookery-source-offset=" + record.offset());
        expected.add("rookery-source-timestamp=" + TestBatches.TIMESTAMP);
        List<String> found = headersOf(copy);
        if (!Objects.equals(key, copy.key() == null ? null : copy.key().toString(UTF_8)) || !found.equals(expected)) {
            throw new Violation("The copy of %s in %s has another key, or the headers %s", record, target, found);
        }
        if (key != null && KEYS.indexOf(key) % route.partitionCount() != target.partition()) {
            throw new Violation("The Java producer would not put %s in %s", record, target);
        }
    }

    /**
     * A record is copied only once the clock of its source partition's leader has reached its due time. This is the
     * furthest that any broker's clock has got while that broker led the partition with the record in it.
     */
    private long leadersClockMillis(Stored record) {
        return stage.histories().of(record.partition()).ledUntilMillis().entrySet().stream()
                .filter(led -> led.getValue() >= record.sinceMillis())
                .mapToLong(led -> clockAt(led.getKey(), led.getValue()))
                .max()
                .orElse(0);
    }

    private long slowestClockAt(long simulatedMillis) {
        return stage.brokers().stream()
                .mapToLong(broker -> clockAt(broker, simulatedMillis))
                .min()
                .orElseThrow();
    }

    private long clockAt(int broker, long simulatedMillis) {
        return stage.cluster().clock(broker).wallMillis() - (now() - simulatedMillis);
    }

    private long now() {
        return stage.simulation().monotonicMillis();
    }

    /** A marker has none. A route writes one to its target when it abandons a step. */
    static void forEachRecord(RecordBatch batch, Consumer<RecordCursor> action) {
        try (RecordCursor cursor = RecordCursor.open(batch)) {
            while (!batch.isControl() && cursor.next()) {
                action.accept(cursor);
            }
        }
    }

    private static List<String> headersOf(RecordCursor record) {
        List<String> headers = new ArrayList<>();
        record.visit(new KeyAndHeaderVisitor() {
            @Override
            public void key(ByteBuffer bytes, int at, int length) {}

            @Override
            public void header(ByteBuffer bytes, int nameAt, int nameLength, int valueAt, int valueLength) {
                headers.add(UTF_8.decode(bytes.slice(nameAt, nameLength)) + "="
                        + UTF_8.decode(bytes.slice(valueAt, valueLength)));
            }
        });
        return headers;
    }
}
