package io.rookery.log.recovery;

import static io.rookery.log.producer.ProducerRequirements.CLIENT;
import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.rookery.log.TestStorage;
import io.rookery.protocol.Fuzzing;
import io.rookery.protocol.records.RecordBatch;
import io.rookery.protocol.records.TestBatches;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/**
 * Whatever has happened to the files of a log that is scanned at the start, it comes back as whole batches in order,
 * takes more, and is the same after a restart. The input is a list of edits: file, kind, position and eight bytes.
 */
public class RecoveryFuzzTest {
    private static final int EDIT_BYTES = 11;
    private static final int KINDS = 6;

    public static void fuzzerTestOneInput(byte[] input) throws IOException {
        TestStorage storage = crashedStorage();
        List<Path> files = new ArrayList<>(List.of(
                TestStorage.FIRST.resolve("replication-offset-checkpoint"),
                TestStorage.FIRST.resolve("log-start-offset-checkpoint")));
        storage.disk.list(TestStorage.file("")).stream()
                .filter(name -> !name.equals("partition.metadata"))
                .sorted()
                .forEach(name -> files.add(TestStorage.file(name)));
        for (ByteBuf edits = Unpooled.wrappedBuffer(input); edits.isReadable(EDIT_BYTES); ) {
            edit(storage, files.get(edits.readUnsignedByte() % files.size()), edits.readSlice(EDIT_BYTES - 1));
        }

        storage.start();

        assertThat(storage.events).isEmpty();
        long next = 0;
        for (RecordBatch batch : TestStorage.batches(TestStorage.bytes(storage.log()))) {
            assertThat(batch.hasValidChecksum()).isTrue();
            assertThat(batch.baseOffset()).isBetween(next, batch.lastOffset());
            next = batch.lastOffset() + 1;
        }
        assertThat(storage.log().endOffset()).isGreaterThanOrEqualTo(next);
        storage.log().appendAsLeader(TestBatches.of("last"), Integer.MAX_VALUE, CLIENT);
        ByteBuf before = TestStorage.bytes(storage.log());
        int lastBytes = TestBatches.of("last").readableBytes();
        assertThat(TestBatches.values(before.slice(before.writerIndex() - lastBytes, lastBytes)))
                .containsExactly("last");
        assertThat(TestStorage.bytes(storage.restart())).isEqualTo(before);
    }

    @Test
    void everyKindOfEditToEveryFileSeedsIt() throws IOException {
        List<byte[]> seeds = IntStream.range(0, 15 * KINDS)
                .mapToObj(
                        index -> new byte[] {(byte) (index / KINDS), (byte) (index % KINDS), 3, 0, 0, 0, 0, 0, 0, 0, 9})
                .toList();

        Fuzzing.rehearse(RecoveryFuzzTest::fuzzerTestOneInput, seeds, 2);
    }

    /** Three segments, with indexes, epochs and producer snapshots, and no recovery point. */
    private static TestStorage crashedStorage() throws IOException {
        TestStorage storage = TestStorage.started(TestStorage.TINY);
        for (int index = 0; index < 5; index++) {
            storage.log().appendAsLeader(TestBatches.idempotent(7, 0, index, "value"), index / 2, CLIENT);
        }
        storage.restart();
        storage.kill();
        storage.disk.delete(TestStorage.FIRST.resolve("recovery-point-offset-checkpoint"));
        return storage;
    }

    private static void edit(TestStorage storage, Path file, ByteBuf edit) throws IOException {
        ByteBuf content =
                Unpooled.buffer().writeBytes(storage.disk.readAll(file).orElse(new byte[0]));
        int kind = edit.readUnsignedByte() % KINDS;
        int position = edit.readUnsignedByte() % (content.writerIndex() + 1);
        content.ensureWritable(Long.BYTES);
        switch (kind) {
            case 0 -> content.writerIndex(position);
            case 1 -> content.writeBytes(edit);
            case 2 -> content.setByte(position, edit.readByte());
            case 3 -> content.setBytes(position, edit);
            case 4 -> reseal(content.setBytes(position, edit));
            default -> {
                storage.disk.delete(file);
                return;
            }
        }
        storage.write(file, ByteBufUtil.getBytes(content));
    }

    // A checksum that is right lets the damage reach the code behind it.
    private static void reseal(ByteBuf content) {
        while (content.isReadable(RecordBatch.HEADER_BYTES)) {
            int size = RecordBatch.first(content).sizeInBytes();
            if (size < RecordBatch.HEADER_BYTES || !content.isReadable(size)) {
                break;
            }
            TestStorage.flagged(0, content.readSlice(size));
        }
        content.readerIndex(0);
    }
}
