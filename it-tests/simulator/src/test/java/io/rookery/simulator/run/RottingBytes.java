package io.rookery.simulator.run;

import io.netty.buffer.ByteBuf;
import io.rookery.log.checkpoint.CheckpointedOffsets;
import io.rookery.log.checkpoint.OffsetCheckpoint;
import io.rookery.log.local.LocalLog;
import io.rookery.log.segment.SegmentFileName;
import io.rookery.protocol.Impairment;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.records.RecordBatch;
import io.rookery.simulator.StoredBatch;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Changes a byte of a committed batch on a disk. It keeps within the promise: another replica has the batch, and no
 * broker loses data until the byte is mended.
 */
record RottingBytes(RunContext stage) {
    private static final Logger LOG = LoggerFactory.getLogger(RottingBytes.class);
    private static final int OFFSET_BYTES = 8;
    private static final int NEAR_OFFSETS = 4;
    private static final int CHECKSUM_AT = 17;

    /**
     * A batch as the change has left it.
     *
     * @param mayBeCut whether it lies where a recovery after a crash would take it for a torn end
     */
    record Rot(TopicPartition partition, long offset, ByteBuf bytes, boolean mayBeCut) {}

    void strike(Machine victim, Losses losses) {
        SeededChoices choices = stage.choices();
        if (stage.remaining().size() < stage.machines().size() || !losses.allowRot()) {
            return;
        }
        boolean ages = !choices.oneIn(4);
        // The scratch topic's records may be deleted, after which nothing need notice them.
        List<TopicPartition> lasting = stage.partitions().stream()
                .filter(id -> !id.equals(RunContext.SCRATCH))
                .toList();
        for (TopicPartition partition : choices.pick(lasting.size(), lasting)) {
            if (ages) {
                victim.replica(partition).ifPresent(replica -> age(victim, (LocalLog) replica.log()));
            }
            List<StoredBatch> batches = candidates(victim, partition);
            if (!batches.isEmpty()) {
                strike(victim, partition, choices.pick(batches), losses);
            }
        }
    }

    boolean areMended() {
        return stage.machines().stream().allMatch(machine -> unmended(machine).isEmpty());
    }

    Optional<String> complaint() {
        return stage.remaining().stream()
                .flatMap(machine -> stage.partitions().stream()
                        .filter(id -> machine.replica(id)
                                .filter(replica -> replica.isImpaired(Impairment.DAMAGED)
                                        || unmended(machine).stream()
                                                .anyMatch(rot -> rot.partition().equals(id)))
                                .isPresent())
                        .map(id -> "broker %d still has a damaged replica of %s".formatted(machine.id(), id)))
                .findFirst();
    }

    private void strike(Machine victim, TopicPartition partition, StoredBatch stored, Losses losses) {
        SeededChoices choices = stage.choices();
        RecordBatch batch = stored.batch();
        boolean mayBeCut = batch.lastOffset() >= storedRecoveryPoint(victim, partition, stored.file())
                || stored.file()
                        .endsWith(SegmentFileName.live(
                                        ((LocalLog) victim.replica(partition)
                                                        .orElseThrow()
                                                        .log())
                                                .segments()
                                                .active()
                                                .baseOffset(),
                                        SegmentFileName.Kind.LOG)
                                .toString());
        List<Rot> others = stage.machines().stream()
                .flatMap(machine -> unmended(machine).stream())
                .toList();
        // In a compacted log a batch can move within a gap, and after a crash the batches are what tells the epochs.
        int lowest = mayBeCut ? CHECKSUM_AT : RunContext.COMPACTED.contains(partition) ? OFFSET_BYTES : 0;
        int at = choices.between(lowest, choices.oneIn(2) ? CHECKSUM_AT : batch.sizeInBytes() - 1);
        int bits = choices.between(1, 255);
        if (others.stream().anyMatch(other -> mayBeCut || other.mayBeCut() || isTooNear(other, partition, batch))
                || unmended(victim).stream().anyMatch(own -> own.partition().equals(partition))
                || stage.machines().stream().noneMatch(other -> other != victim && hasCopy(other, partition, batch))) {
            return;
        }
        Runnable rot = () -> {
            LOG.info(
                    "Byte {} of the batch at offset {} of {} rots on broker {}",
                    at,
                    batch.baseOffset(),
                    partition,
                    victim.id());

            ByteBuf bytes = batch.bytes().copy();
            victim.disk().rot(stored.file(), stored.position() + at, bits);
            victim.rots()
                    .add(new Rot(partition, batch.baseOffset(), bytes.setByte(at, bytes.getByte(at) ^ bits), mayBeCut));
        };
        if (mayBeCut) {
            losses.inflict(victim, rot);
        } else {
            rot.run();
        }
    }

    /** A run is too short for most batches to grow old by themselves. */
    private static void age(Machine machine, LocalLog log) {
        machine.spare(() -> {
            log.context().maintainIfUsable(() -> {
                log.roller().rollIfActive(log.segments().active());
                log.flusher().advanceRecoveryPoint();
                log.directory().checkpoints().writeAll();
            });
            return log;
        });
    }

    /** Damage can cast doubt on the next batch too, and two compacted logs can each need much of the other. */
    private static boolean isTooNear(Rot other, TopicPartition partition, RecordBatch batch) {
        return other.partition().equals(partition)
                && (Math.abs(other.offset() - batch.baseOffset()) < NEAR_OFFSETS
                        || RunContext.COMPACTED.contains(partition));
    }

    private boolean hasCopy(Machine machine, TopicPartition partition, RecordBatch batch) {
        return stage.cluster().isr(partition).contains(machine.id())
                && machine.replica(partition)
                        .filter(replica -> replica.log().highWatermark() > batch.lastOffset())
                        .isPresent();
    }

    /** Recent batches are in the page cache, where nothing rots. */
    private List<StoredBatch> candidates(Machine victim, TopicPartition partition) {
        return victim.replica(partition)
                .map(replica -> batchesOn(victim, partition).stream()
                        .filter(stored -> stored.batch().lastOffset()
                                        < replica.log().highWatermark()
                                && !replica.log().isRecent(stored.batch().lastOffset()))
                        .toList())
                .orElse(List.of());
    }

    private List<Rot> unmended(Machine machine) {
        return machine.rots().stream()
                .filter(rot -> batchesOn(machine, rot.partition()).stream()
                                .anyMatch(stored -> stored.batch().bytes().equals(rot.bytes()))
                        || !logsOf(rot.partition())
                                .allMatch(log -> machine.spare(() -> StoredBatch.areWhole(machine.disk(), log))))
                .toList();
    }

    private List<StoredBatch> batchesOn(Machine machine, TopicPartition partition) {
        return machine.spare(() -> logsOf(partition)
                .flatMap(log -> StoredBatch.allIn(machine.disk(), log).stream())
                .toList());
    }

    private Stream<Path> logsOf(TopicPartition partition) {
        return stage.directories().stream().map(directory -> Path.of(directory, partition.toString()));
    }

    private static long storedRecoveryPoint(Machine machine, TopicPartition partition, Path segment) {
        return machine.spare(() -> {
            try {
                return CheckpointedOffsets.read(
                                machine.disk(), segment.getParent().getParent())
                        .of(OffsetCheckpoint.RECOVERY_POINT, partition);
            } catch (IOException failure) {
                throw new UncheckedIOException(failure);
            }
        });
    }
}
