package io.rookery.log.local;

import static io.rookery.log.producer.ProducerRequirements.CLIENT;
import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.rookery.log.Appended;
import io.rookery.log.EpochEnd;
import io.rookery.log.Log;
import io.rookery.log.LogRead;
import io.rookery.log.TestStorage;
import io.rookery.log.TimestampedOffset;
import io.rookery.protocol.records.RecordBatch;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Random;

/** A log as a plain list of batches, and the checks that a real one answers as the list does. */
final class LogModel {
    final List<RecordBatch> batches = new ArrayList<>();

    static List<String> contents(List<RecordBatch> batches) {
        return batches.stream()
                .map(batch -> batch.baseOffset() + "@" + batch.leaderEpoch() + ":"
                        + batch.buffer()
                                .slice(batch.start(), batch.sizeInBytes())
                                .hashCode())
                .toList();
    }

    long endOffset() {
        return batches.isEmpty() ? 0 : batches.get(batches.size() - 1).lastOffset() + 1;
    }

    Optional<RecordBatch> lastOf(long producerId) {
        return batches.stream()
                .filter(batch -> batch.producerId() == producerId)
                .reduce((earlier, later) -> later);
    }

    void check(Log log, Random random) {
        assertThat(log.endOffset()).isEqualTo(endOffset());
        checkRead(log, random);
        checkTimes(log, random);
        if (!batches.isEmpty()) {
            RecordBatch batch = batches.get(random.nextInt(batches.size()));
            long epochEnd = batches.stream()
                    .filter(later -> later.leaderEpoch() > batch.leaderEpoch())
                    .mapToLong(RecordBatch::baseOffset)
                    .findFirst()
                    .orElse(endOffset());
            assertThat(log.epochAt(batch.lastOffset())).isEqualTo(batch.leaderEpoch());
            assertThat(log.endOfEpoch(batch.leaderEpoch())).isEqualTo(new EpochEnd(batch.leaderEpoch(), epochEnd));
        }
        long producerId = random.nextInt(3);
        assertThat(TestStorage.knowsProducer(log, producerId))
                .isEqualTo(lastOf(producerId).isPresent());
        lastOf(producerId)
                .ifPresent(last -> assertThat(log.appendAsLeader(
                                last.buffer().copy(last.start(), last.sizeInBytes()), last.leaderEpoch(), CLIENT))
                        .isEqualTo(new Appended(last.baseOffset(), last.lastOffset(), last.maxTimestamp(), true)));
    }

    private void checkRead(Log log, Random random) {
        long offset = Math.max(0, endOffset() - random.nextLong(random.nextBoolean() ? 10 : endOffset() + 1));
        long limit = offset + random.nextInt(20);
        int maxBytes = random.nextInt(800);
        boolean atLeastOne = random.nextBoolean();
        List<RecordBatch> wanted = batches.stream()
                .filter(batch -> batch.lastOffset() >= offset && batch.lastOffset() < limit)
                .toList();
        List<Long> segmentStarts = log.segmentOffsetsBefore(-1, Integer.MAX_VALUE);
        int count = 0;
        int bytes = 0;
        for (RecordBatch batch : wanted) {
            bytes += batch.sizeInBytes();
            if (count == 0
                    ? bytes > maxBytes && !atLeastOne
                    : bytes > maxBytes || segmentStarts.contains(batch.baseOffset())) {
                break;
            }
            count++;
        }

        LogRead read = log.read(offset, limit, maxBytes, atLeastOne);
        ByteBuf copy = Unpooled.buffer();
        read.records().copyTo(copy);
        read.records().release();
        assertThat(contents(TestStorage.batches(copy))).isEqualTo(contents(wanted.subList(0, count)));
        if (count < wanted.size() || batches.stream().anyMatch(batch -> batch.baseOffset() == limit)) {
            assertThat(read.more()).isEqualTo(count < wanted.size());
        }
    }

    private void checkTimes(Log log, Random random) {
        long timestamp = batches.isEmpty()
                ? 0
                : batches.get(random.nextInt(batches.size())).maxTimestamp() + random.nextInt(2);
        assertThat(log.firstAtOrAfter(timestamp)).isEqualTo(firstAtOrAfter(timestamp));
        assertThat(log.largestTimestamp())
                .isEqualTo(firstAtOrAfter(batches.stream()
                        .mapToLong(RecordBatch::maxTimestamp)
                        .max()
                        .orElse(0)));
    }

    private Optional<TimestampedOffset> firstAtOrAfter(long timestamp) {
        return batches.stream()
                .filter(batch -> batch.maxTimestamp() >= timestamp)
                .findFirst()
                .map(batch -> new TimestampedOffset(batch.maxTimestamp(), batch.baseOffset(), batch.leaderEpoch()));
    }
}
