package io.rookery.routing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rookery.log.LogRead;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.Records;
import io.rookery.protocol.records.BatchRules;
import io.rookery.protocol.records.BatchValidator;
import io.rookery.protocol.records.Codec;
import io.rookery.protocol.records.InvalidRecordsException;
import io.rookery.protocol.records.RecordBatch;
import io.rookery.protocol.records.RecordCursor;
import io.rookery.protocol.records.RecordExpiry;
import io.rookery.protocol.records.TestBatches;
import io.rookery.replication.read.ReplicaRead;
import io.rookery.settings.BrokerSettings;
import io.rookery.settings.TopicEffects;
import io.rookery.settings.TopicSettings;
import java.util.Map;
import java.util.Optional;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class RecordTimesTest {
    private static final long SENT = 1000;
    private static final long TAKEN = 50_000;
    private static final String EXPIRES = "rookery.record.ttl.enable=true";
    private static final String ROUTED = "rookery.route.eu.to=other";
    private static final String DELAYED = "rookery.route.eu.delay.ms=5";

    @ParameterizedTest
    @CsvSource({
        "a, -1, 9223372036854775807",
        "a, 10, 50010",
        "a rookery-ttl-ms=500, 10, 50500",
        "a rookery-ttl-ms=0, -1, 50000",
        "a rookery-ttl-ms=x other=1 rookery-ttl-ms=7, -1, 50007",
        "a, 9223372036854775807, 9223372036854775807"
    })
    void aRecordExpiresByItsHeaderOrElseTheDefault(String entry, long byDefault, long expected) {
        RecordTimes times = timesOf(EXPIRES, "rookery.record.ttl.ms=" + byDefault);

        assertThat(ofRecord(taken(times, entry), times::expiryMillis)).isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource({
        "a, 0, 0",
        "a, 30, 50030",
        "a rookery-delay-ms=7, 30, 50007",
        "a rookery-delay-ms=0, 30, 0",
        "a rookery-deliver-at=60, 30, 60",
        "a rookery-deliver-at=1970-01-01T01:01:00.0001+01:00, 30, 60001",
        "a rookery-deliver-at=60 rookery-delay-ms=7, 30, 50007"
    })
    void aRecordsOwnTimeWinsOverTheRoutes(String entry, long routeDelay, long expected) {
        assertThat(ofRecord(taken(timesOf(DELAYED), entry), record -> RecordTimes.dueMillis(record, routeDelay)))
                .isEqualTo(expected);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "rookery-ttl-ms",
                "rookery-ttl-ms=",
                "rookery-ttl-ms=-1",
                "rookery-ttl-ms=1h",
                "rookery-ttl-ms=9999999999999999999",
                "rookery-delay-ms=1.5",
                "rookery-delay-ms=31622400001",
                "rookery-deliver-at=2026-01-31T09:00:00",
                "rookery-deliver-at=1972-01-01T00:00:00Z",
                "rookery-deliver-at=+999999999-01-01T00:00:00Z"
            })
    void aMalformedHeaderIsRefusedByNameWhereItCounts(String header) {
        assertThatThrownBy(() -> taken(timesOf(EXPIRES, ROUTED), "good", "bad " + header))
                .isInstanceOfSatisfying(
                        InvalidRecordsException.class,
                        refusal -> assertThat(refusal.code()).isEqualTo(ErrorCode.INVALID_RECORD))
                .hasMessageContainingAll("record 1", header.split("=", 2)[0]);

        RecordTimes other = timesOf(header.contains("ttl") ? ROUTED : EXPIRES);
        assertThat(taken(other, "bad " + header).takeTime()).isEmpty();
    }

    @Test
    void aRecordFromBeforeTheSettingGoesByItsTimestamp() {
        RecordTimes times = timesOf(EXPIRES, "rookery.record.ttl.ms=10");

        assertThat(ofRecord(stored(SENT, "a rookery-ttl-ms=soon"), times::expiryMillis))
                .isEqualTo(SENT + 10);
        assertThat(ofRecord(stored(-1, "a"), times::expiryMillis)).isEqualTo(RecordExpiry.NEVER);
        assertThat(ofRecord(stored(-1, "a"), record -> RecordTimes.dueMillis(record, 5)))
                .isEqualTo(RecordTimes.AT_ONCE);
    }

    @Test
    void onlyBatchesThatNeedItGetATakeTime() {
        RecordTimes times = timesOf(EXPIRES, ROUTED);

        assertThat(taken(times, "a", "b rookery-deliver-at=5").takeTime()).isEmpty();
        assertThat(taken(times, "a", "b rookery-delay-ms=5").takeTime()).hasValue(TAKEN);
        assertThat(settings("retention.ms=5").effects()).isEqualTo(TopicEffects.NONE);
        assertThat(settings(ROUTED).effects().check()).isPresent();
        assertThat(settings(ROUTED).effects().expiry()).isEmpty();
    }

    @Test
    void theCountsOfAdjoiningRangesAddUp() {
        RecordTimes times = timesOf(EXPIRES);
        RecordBatch batch = taken(times, "a rookery-ttl-ms=1", "b", "c rookery-ttl-ms=1", "d rookery-ttl-ms=2");
        var stored = new LogRead(new Records.InBuffer(batch.bytes()), false);

        assertThat(times.countExpired(ReplicaRead.copyOf(stored, 0, true), 2, TAKEN + 1))
                .isEqualTo(1);
        assertThat(times.countExpired(ReplicaRead.copyOf(stored, 2, true), 4, TAKEN + 1))
                .isEqualTo(1);
        assertThat(times.countExpired(ReplicaRead.copyOf(stored, 0, true), 4, TAKEN + 2))
                .isEqualTo(3);
        assertThat(times.countExpired(ReplicaRead.copyOf(stored, 0, true), 4, TAKEN))
                .isZero();
    }

    private static TopicSettings settings(String... pairs) {
        return TopicSettings.resolve(
                BrokerSettings.of(Map.of("zookeeper.connect", "localhost:2181", "log.dirs", "/data")),
                Stream.of(pairs)
                        .map(pair -> pair.split("=", 2))
                        .collect(Collectors.toMap(pair -> pair[0], pair -> pair[1])));
    }

    private static RecordTimes timesOf(String... pairs) {
        return RecordTimes.of(settings(pairs));
    }

    private static RecordBatch stored(long timestamp, String... entries) {
        return RecordBatch.first(
                TestBatches.withHeaders(Codec.NONE, timestamp, entries).build());
    }

    private static RecordBatch taken(RecordTimes times, String... entries) {
        BatchRules rules = BatchRules.builder().check(Optional.of(times)).build();
        return RecordBatch.first(BatchValidator.validate(stored(SENT, entries).buffer(), rules, TAKEN));
    }

    private static long ofRecord(RecordBatch batch, ToLongFunction<RecordCursor> time) {
        try (var records = RecordCursor.open(batch)) {
            records.next();
            return time.applyAsLong(records);
        }
    }
}
