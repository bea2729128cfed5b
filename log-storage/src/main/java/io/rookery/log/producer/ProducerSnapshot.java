package io.rookery.log.producer;

import io.rookery.protocol.ApiException;
import io.rookery.protocol.Bytes;
import io.rookery.protocol.ErrorCode;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.zip.CRC32C;

/**
 * The producers as of an offset, in the bytes of Kafka's file. Kafka writes an entry for each producer's last batch,
 * and on reading lets a later entry replace an earlier one. So the batches before it go in as earlier entries, and
 * their retries are still recognised after a restart. So do the transactions whose markers are not yet replicated,
 * in entries that Kafka reads as having no batch and no open transaction.
 */
public final class ProducerSnapshot {
    private static final short VERSION = 1;
    private static final int CHECKSUM_AT = 2;
    private static final int COUNT_AT = 6;
    private static final int HEADER_BYTES = 10;
    private static final int ENTRY_BYTES = 46;
    /**
     * As an entry's last offset, it marks an ended transaction. The delta is then how far its marker lies before the
     * snapshot, and the timestamp is its first offset.
     */
    private static final long ENDED = -2;

    private final long offset;
    private final byte[] bytes;

    ProducerSnapshot(long offset, byte[] bytes) {
        this.offset = offset;
        this.bytes = bytes;
    }

    public static ProducerSnapshot of(ProducerStateManager producers, long offset) {
        List<OngoingTransactions.Ended> ended = producers.ended();
        int count = ended.size()
                + producers.entries().values().stream()
                        .mapToInt(producer -> Math.max(1, producer.batches().size()))
                        .sum();
        ByteBuffer out = ByteBuffer.allocate(HEADER_BYTES + count * ENTRY_BYTES);
        out.putShort(VERSION).putInt(0).putInt(count);
        ended.forEach(each -> write(out, each, offset));
        producers.entries().forEach((id, producer) -> {
            for (int index = 0; index < producer.batches().size() - 1; index++) {
                ProducerBatch earlier = producer.batches().get(index);
                write(out, id, producer, earlier, earlier.timestamp());
            }
            write(out, id, producer, producer.last(), producer.lastTimestamp());
        });
        return new ProducerSnapshot(
                offset, out.putInt(CHECKSUM_AT, checksum(out.array())).array());
    }

    public long offset() {
        return offset;
    }

    public Bytes content() {
        return Bytes.wrap(bytes);
    }

    /** No bytes stand for no producers, and damaged ones are CORRUPT_MESSAGE. */
    public static ProducerStateManager producersIn(Bytes content, long offset) {
        return content.size() == 0
                ? new ProducerStateManager()
                : new ProducerSnapshot(offset, content.toArray())
                        .producers()
                        .orElseThrow(() -> new ApiException(
                                ErrorCode.CORRUPT_MESSAGE, "The producers at offset " + offset + " are damaged."));
    }

    byte[] bytes() {
        return bytes;
    }

    /** Empty if the bytes are damaged. */
    Optional<ProducerStateManager> producers() {
        ByteBuffer in = ByteBuffer.wrap(bytes);
        if (bytes.length < HEADER_BYTES
                || in.getShort() != VERSION
                || in.getInt() != checksum(bytes)
                || (long) in.getInt() * ENTRY_BYTES != in.remaining()) {
            return Optional.empty();
        }
        var producers = new ProducerStateManager();
        List<OngoingTransactions.Ended> ended = new ArrayList<>();
        while (in.hasRemaining()) {
            long id = in.getLong();
            short epoch = in.getShort();
            var batch = new ProducerBatch(in.getInt(), in.getLong(), in.getInt(), in.getLong());
            int coordinatorEpoch = in.getInt();
            long transactionStart = in.getLong();
            if (batch.lastOffset() == ENDED) {
                ended.add(new OngoingTransactions.Ended(id, batch.timestamp(), offset - batch.offsetDelta()));
                continue;
            }
            ProducerStateEntry producer =
                    producers.entries().computeIfAbsent(id, unknown -> new ProducerStateEntry(epoch, false));
            producer.restore(batch, coordinatorEpoch, transactionStart, offset);
        }
        return Optional.of(producers.restored(ended));
    }

    private static void write(
            ByteBuffer out, long id, ProducerStateEntry producer, ProducerBatch batch, long timestamp) {
        out.putLong(id).putShort(producer.epoch());
        out.putInt(batch.lastSequence()).putLong(batch.lastOffset()).putInt(batch.offsetDelta());
        out.putLong(timestamp).putInt(producer.coordinatorEpoch()).putLong(producer.transactionStart());
    }

    private static void write(ByteBuffer out, OngoingTransactions.Ended ended, long offset) {
        int distance = (int) Math.min(offset - ended.markerOffset(), Integer.MAX_VALUE);
        out.putLong(ended.producerId()).putShort((short) 0);
        out.putInt(-1).putLong(ENDED).putInt(distance);
        out.putLong(ended.firstOffset()).putInt(-1).putLong(ProducerStateEntry.NO_TRANSACTION);
    }

    private static int checksum(byte[] bytes) {
        var checksum = new CRC32C();
        checksum.update(bytes, COUNT_AT, bytes.length - COUNT_AT);
        return (int) checksum.getValue();
    }
}
