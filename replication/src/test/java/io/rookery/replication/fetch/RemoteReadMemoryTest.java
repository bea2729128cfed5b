package io.rookery.replication.fetch;

import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.UnpooledByteBufAllocator;
import io.rookery.protocol.Records;
import io.rookery.protocol.records.TestBatches;
import io.rookery.replication.replica.RemoteBatches;
import java.util.List;
import org.junit.jupiter.api.Test;

class RemoteReadMemoryTest {
    private static final int MAX_POOLED_BYTES = 1 << 20;

    private final UnpooledByteBufAllocator allocator = new UnpooledByteBufAllocator(true);
    private final RemoteReadMemory memory = new RemoteReadMemory(allocator, MAX_POOLED_BYTES);

    @Test
    void aBufferIsFreedOnceBothItsReadAndItsAnswerAreDone() {
        ByteBuf batch = TestBatches.at(1000, "x".repeat(RemoteReadMemory.MIN_POOLED_BYTES));
        ByteBuf buffer = memory.allocate(batch.readableBytes());
        buffer.nioBuffer().put(batch.nioBuffer());
        Records answer = new RemoteBatches(buffer.slice(), List.of(), 1)
                .asRead(1, true, false)
                .records();

        memory.release();
        assertThat(((Records.InBuffer) answer).buffer()).isEqualTo(batch);
        assertThat(allocator.metric().usedDirectMemory()).isPositive();

        answer.release();
        assertThat(allocator.metric().usedDirectMemory()).isZero();
    }

    @Test
    void whatIsSmallOrOverTheShareStaysOnTheHeap() {
        assertThat(memory.allocate(100).readableBytes()).isEqualTo(100);
        assertThat(memory.allocate(MAX_POOLED_BYTES + 1).isDirect()).isFalse();
        assertThat(allocator.metric().usedDirectMemory()).isZero();
    }
}
