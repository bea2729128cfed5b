package io.rookery.simulator.run;

import io.rookery.api.metadata.InternalTopics;
import io.rookery.protocol.LeaderAndEpoch;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.records.RecordBatch;
import io.rookery.protocol.records.TestBatches;
import io.rookery.replication.replica.Replica;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Consumer;

/** What one partition has committed, and who has led it. The first replica to pass an offset sets the truth. */
final class History {
    private record Batch(long baseOffset, int leaderEpoch, long producerId, List<String> values) {}

    private final TopicPartition partition;
    private final boolean compacted;
    private final Set<String> committedAnywhere;
    private final Map<Long, Batch> batches = new HashMap<>();
    private final TreeMap<Integer, Replica> leaders = new TreeMap<>();
    /** Acknowledged below the unread end, and checked when another replica shows them. */
    private final SortedMap<Long, List<String>> promised = new TreeMap<>();

    /** By broker, the last simulated time at which it held itself to be the leader. */
    private final Map<Integer, Long> ledUntilMillis = new TreeMap<>();

    private Consumer<RecordBatch> observer = batch -> {};
    private long endOffset;
    private long unreadEndOffset;
    private int epochOfLastCommit = LeaderAndEpoch.NO_EPOCH;

    History(TopicPartition partition, Set<String> committedAnywhere) {
        this.partition = partition;
        this.compacted = RunContext.COMPACTED.contains(partition);
        this.committedAnywhere = committedAnywhere;
    }

    List<String> values() {
        return batches.values().stream()
                .flatMap(batch -> batch.values().stream())
                .toList();
    }

    /** For a partition without gaps. */
    List<String> valuesByOffset() {
        return new TreeMap<>(batches)
                .values().stream().flatMap(batch -> batch.values().stream()).toList();
    }

    long endOffset() {
        return endOffset;
    }

    /** The observer sees each batch once, in order, as it is committed. */
    void onCommitted(Consumer<RecordBatch> batches) {
        observer = batches;
    }

    Map<Integer, Long> ledUntilMillis() {
        return ledUntilMillis;
    }

    /** False for a deposed leader that has yet to hear of it, and may still answer reads from what it knows. */
    boolean isLatestLeader(Replica replica) {
        return replica.isLeader() && replica.term().epoch() == leaders.lastKey();
    }

    void requireCommitted(long baseOffset, List<String> values) {
        Batch batch = batches.get(baseOffset);
        if (baseOffset >= endOffset && baseOffset < unreadEndOffset) {
            promised.put(baseOffset, values);
        } else if (batch == null || !batch.values().equals(values)) {
            throw new Violation(
                    "%s was acknowledged at offset %d of %s, where %s is committed",
                    values, baseOffset, partition, batch);
        }
    }

    void noteLeader(int broker, Replica replica) {
        int epoch = replica.term().epoch();
        Replica earlier = leaders.putIfAbsent(epoch, replica);
        if (earlier != null && earlier != replica) {
            throw new Violation(
                    "Broker %d leads %s in epoch %d, which has had another leader", broker, partition, epoch);
        }
        long committed = Math.max(endOffset, unreadEndOffset);
        if (epoch > epochOfLastCommit && replica.log().endOffset() < committed) {
            throw new Violation(
                    "Broker %d leads %s in epoch %d with a log that ends at %d, but %d offsets are committed",
                    broker, partition, epoch, replica.log().endOffset(), committed);
        }
    }

    /** One task can raise a high watermark and then lose the log's directory, before any check has read the batches. */
    void noteUnreadable(Replica replica) {
        if (replica.log().highWatermark() > Math.max(endOffset, unreadEndOffset)) {
            unreadEndOffset = replica.log().highWatermark();
            epochOfLastCommit = Math.max(epochOfLastCommit, replica.term().epoch());
        }
    }

    /** The batch lies below the replica's high watermark, and should hold the offset. */
    void noteCommitted(int broker, Replica replica, long offset, RecordBatch found) {
        List<String> values = compacted || found.isControl()
                ? List.of()
                : TestBatches.values(found.buffer().slice(found.start(), found.sizeInBytes()));
        var batch = new Batch(found.baseOffset(), found.leaderEpoch(), found.producerId(), values);
        if (!found.hasValidChecksum() || (!compacted && batch.baseOffset() > offset)) {
            throw new Violation("Broker %d has a gap or a damaged batch at offset %d of %s", broker, offset, partition);
        }
        if (batch.baseOffset() >= endOffset) {
            extend(batch, found.lastOffset() + 1);
            observer.accept(found);
            epochOfLastCommit = Math.max(epochOfLastCommit, replica.term().epoch());
        } else if (!batch.equals(batches.get(batch.baseOffset()))
                && !(compacted && found.count() == 0 && !found.hasProducer())) {
            // An empty batch may end a range that a repair has found compacted away.
            throw new Violation(
                    "Broker %d has %s below its high watermark of %s, where %s was committed",
                    broker, batch, partition, batches.get(batch.baseOffset()));
        }
    }

    private void extend(Batch batch, long nextOffset) {
        for (String value : batch.values()) {
            // A route copies a value to another topic. A dead letter is a copy too, and may be written twice. So may
            // the trace's notes, whose reader skips repeats.
            boolean mayRepeat = partition.equals(RunContext.DEAD_LETTERS)
                    || partition.topic().equals(InternalTopics.TRACE);
            if (!mayRepeat && !committedAnywhere.add(partition.topic() + " " + value)) {
                throw new Violation(
                        "%s is committed a second time, at offset %d of %s", value, batch.baseOffset(), partition);
            }
        }
        batches.put(batch.baseOffset(), batch);
        endOffset = nextOffset;
        SortedMap<Long, List<String>> due = promised.headMap(endOffset);
        due.forEach(this::requireCommitted);
        due.clear();
    }
}
