package io.rookery.healing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.rookery.log.Log;
import io.rookery.log.LogRead;
import io.rookery.log.producer.ProducerRequirements;
import io.rookery.log.segment.AbortedTransaction;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.Impairment;
import io.rookery.protocol.LeaderAndEpoch;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.message.DescribeDamageRequest;
import io.rookery.protocol.message.DescribeDamageResponse;
import io.rookery.protocol.message.ScrubLogsRequest;
import io.rookery.protocol.message.ScrubLogsResponse;
import io.rookery.protocol.message.SkipDamageRequest;
import io.rookery.protocol.records.Marker;
import io.rookery.protocol.records.RecordBatch;
import io.rookery.protocol.records.RecordCursor;
import io.rookery.replication.replica.AppendedWrite;
import io.rookery.replication.replica.Replica;
import io.rookery.simulator.SimulatedClient;
import io.rookery.simulator.SimulatedCluster;
import io.rookery.simulator.StoredBatch;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;

/** A simulated cluster on whose disks a test changes bytes, and an operator who asks about the damage. */
record RottingCluster(SimulatedCluster cluster) {
    List<StoredBatch> batches(int broker, TopicPartition id) {
        return StoredBatch.allIn(cluster.disk(broker), Path.of("/data", id.toString()));
    }

    /** Changes a record of the batch that holds the offset. */
    void rot(int broker, TopicPartition id, long offset) {
        rot(
                broker,
                batches(broker, id).stream()
                        .filter(stored -> stored.batch().lastOffset() >= offset)
                        .findFirst()
                        .orElseThrow());
    }

    void rot(int broker, StoredBatch stored) {
        cluster.disk(broker)
                .rot(stored.file(), stored.position() + stored.batch().sizeInBytes() - 2, 1);
    }

    boolean isWhole(int broker, TopicPartition id) {
        return StoredBatch.areWhole(cluster.disk(broker), Path.of("/data", id.toString())) && !isMarked(broker, id);
    }

    boolean isMarked(int broker, TopicPartition id) {
        return replica(broker, id).isImpaired(Impairment.DAMAGED);
    }

    Replica replica(int broker, TopicPartition id) {
        return cluster.metrics(broker).replicas().get(id);
    }

    /** Returns once the repairs have had time too. */
    ScrubLogsResponse scrub(int broker) {
        SimulatedClient client = cluster.newClient();
        ScrubLogsResponse progress = client.call(broker, new ScrubLogsRequest(null, 0));
        while (!progress.isDone()) {
            cluster.simulation.runFor(50);
            progress = client.call(broker, new ScrubLogsRequest(null, progress.scrubId()));
        }
        cluster.simulation.runFor(1000);
        return progress;
    }

    /** Each reads as "5-6 no-good-copy", with an exclusive end. */
    List<String> damage(int broker) {
        return ranges(broker).stream()
                .map(range -> range.fromOffset() + "-" + range.toOffset() + " " + range.state())
                .toList();
    }

    List<DescribeDamageResponse.Range> ranges(int broker) {
        return cluster.newClient().call(broker, new DescribeDamageRequest(null)).ranges();
    }

    ErrorCode skip(int broker, TopicPartition id, long from, long to) {
        var request = new SkipDamageRequest(
                id.topic(),
                id.partition(),
                replica(broker, id).log().topicId(),
                List.of(new SkipDamageRequest.Range(from, to)));
        return cluster.newClient().call(broker, request).errorCode();
    }

    /** As a producer or a coordinator would, with no checks of a transaction. */
    void append(TopicPartition id, ByteBuf batch) {
        AppendedWrite write = replica(cluster.leader(id), id)
                .append(
                        batch,
                        true,
                        LeaderAndEpoch.NO_EPOCH,
                        RecordBatch.first(batch).isControl()
                                ? ProducerRequirements.marker(false)
                                : ProducerRequirements.COORDINATOR);
        assertThat(cluster.simulation.resultOf(write.outcome())).isEqualTo(ErrorCode.NONE);
    }

    /** What a read_committed consumer gets from the broker's replica, as "key=value". No transaction may stay open. */
    List<String> committed(int broker, TopicPartition id) {
        Log log = replica(broker, id).log();
        List<String> records = new ArrayList<>();
        Set<Long> open = new HashSet<>();
        long offset = 0;
        while (offset < log.lastStableOffset()) {
            LogRead read = log.readCommitted(offset, 1 << 20, true);
            ByteBuf bytes = Unpooled.buffer();
            read.records().copyTo(bytes);
            read.records().release();
            assertThat(bytes.isReadable()).as("a batch from offset %d", offset).isTrue();
            List<AbortedTransaction> aborts = new ArrayList<>(read.aborts());
            for (RecordBatch batch : RecordBatch.allIn(bytes)) {
                Predicate<AbortedTransaction> covers =
                        abort -> abort.producerId() == batch.producerId() && abort.firstOffset() <= batch.lastOffset();
                if (batch.isControl()) {
                    open.remove(batch.producerId());
                    Marker.in(batch).filter(marker -> !marker.commits()).ifPresent(marker -> aborts.removeIf(covers));
                } else if (aborts.stream().noneMatch(covers)) {
                    records.addAll(entries(batch));
                }
                if (batch.isTransactional() && !batch.isControl()) {
                    open.add(batch.producerId());
                }
                offset = batch.lastOffset() + 1;
            }
        }
        assertThat(open).as("producers whose transaction has no marker").isEmpty();
        return records;
    }

    private static List<String> entries(RecordBatch batch) {
        List<String> entries = new ArrayList<>();
        try (var cursor = RecordCursor.open(batch)) {
            while (cursor.next()) {
                entries.add(cursor.key().toString(UTF_8)
                        + (cursor.value() == null ? "" : "=" + cursor.value().toString(UTF_8)));
            }
        }
        return entries;
    }
}
