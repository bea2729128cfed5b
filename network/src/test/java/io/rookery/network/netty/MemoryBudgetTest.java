package io.rookery.network.netty;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.buffer.UnpooledByteBufAllocator;
import io.rookery.protocol.MalformedMessageException;
import io.rookery.protocol.message.Api;
import io.rookery.runtime.SixteenThreads;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class MemoryBudgetTest {
    private static final int MEGABYTE = 1 << 20;

    private final UnpooledByteBufAllocator allocator = new UnpooledByteBufAllocator(true);
    private final MemoryBudget budget = MemoryBudget.forReceiving(4 * MEGABYTE);
    private final ManualLoop loop = new ManualLoop();
    private final List<Sender> senders = new ArrayList<>();
    private final List<Sender> evicted = new ArrayList<>();
    private final List<Integer> frameSizes = new ArrayList<>();

    @AfterEach
    void allIsGivenBack() {
        senders.forEach(sender -> sender.reader.close());
        assertThat(allocator.metric().usedDirectMemory()).isZero();
        new Sender(Api.PRODUCE, 4 * MEGABYTE).send(4 * MEGABYTE);
        assertThatThrownBy(() -> new Sender(Api.PRODUCE, 4 * MEGABYTE + 1).send(4 * MEGABYTE))
                .hasMessageContaining("rookery.max.receiving.bytes");
        senders.forEach(sender -> sender.reader.close());
    }

    @Test
    void aSmallerRequestTakesTheMemoryOfALargerOne() {
        Sender large = new Sender(Api.PRODUCE, 90 * MEGABYTE).send(MEGABYTE);

        new Sender(Api.PRODUCE, 3 * MEGABYTE).send(3 * MEGABYTE);

        assertThat(evicted).containsExactly(large);
        assertThat(frameSizes).containsExactly(3 * MEGABYTE);
    }

    @Test
    void anyRequestTakesTheMemoryOfOneThatOnlyTrickles() {
        Sender steady = new Sender(Api.PRODUCE, MEGABYTE).send(100_000);
        Sender trickling = new Sender(Api.PRODUCE, 2 * MEGABYTE).send(100_000);
        loop.nowMillis += MemoryBudget.STALL_MILLIS;
        steady.send(100_000);
        trickling.send(100);

        new Sender(Api.PRODUCE, 3 * MEGABYTE).send(3 * MEGABYTE);

        assertThat(evicted).containsExactly(trickling);
    }

    @Test
    void amongEqualsThatMoveTheNewcomerIsRefusedButSmallAndVitalRequestsPass() {
        new Sender(Api.PRODUCE, MEGABYTE).send(MEGABYTE / 2);
        new Sender(Api.PRODUCE, MEGABYTE).send(MEGABYTE / 2);
        new Sender(Api.PRODUCE, MEGABYTE).send(MEGABYTE / 2);
        new Sender(Api.PRODUCE, MEGABYTE).send(MEGABYTE / 2);

        assertThatThrownBy(() -> new Sender(Api.PRODUCE, MEGABYTE).send(MEGABYTE))
                .hasMessageContaining("rookery.max.receiving.bytes");
        new Sender(Api.UPDATE_METADATA, MEGABYTE).send(MEGABYTE);
        assertThat(evicted).isEmpty();
        new Sender(Api.PRODUCE, 10_000).send(10_000);

        assertThat(frameSizes).containsExactly(MEGABYTE, 10_000);
    }

    @Test
    void smallerWritesDoNotTakeTheMemoryOfAControllersRequestThatMoves() {
        Sender control = new Sender(Api.UPDATE_METADATA, 4 * MEGABYTE).send(MEGABYTE);

        assertThatThrownBy(() -> new Sender(Api.PRODUCE, MEGABYTE).send(MEGABYTE))
                .hasMessageContaining("rookery.max.receiving.bytes");

        control.send(3 * MEGABYTE);
        assertThat(frameSizes).containsExactly(4 * MEGABYTE);
    }

    @Test
    void aFollowersBacklogHasAReserveThatClientsCannotTake() {
        List<String> refused = new ArrayList<>();
        var follower =
                new ConnectionBacklog(budget, MemoryBudget.unlimited(), loop, refusal -> refused.add("follower"));
        var first = new ConnectionBacklog(budget, MemoryBudget.unlimited(), loop, refusal -> refused.add("first"));
        var second = new ConnectionBacklog(budget, MemoryBudget.unlimited(), loop, refusal -> refused.add("second"));
        follower.setBroker(true);

        first.add(2 * MEGABYTE);
        follower.add(3 * MEGABYTE);
        second.add(2 * MEGABYTE);

        assertThat(refused).containsExactly("second");
        follower.add(-3 * MEGABYTE);
        first.add(-2 * MEGABYTE);
    }

    @Test
    void oneFrameOfAConnectionOverflowsIntoTheReceivingBudgetAndNothingElseDoes() {
        List<String> refused = new ArrayList<>();
        var receiving = MemoryBudget.forReceiving(12 * MEGABYTE);
        var large = new ConnectionBacklog(budget, receiving, loop, refusal -> refused.add("large"));
        var heap = new ConnectionBacklog(budget, receiving, loop, refusal -> refused.add("heap"));
        var excess = new ConnectionBacklog(budget, receiving, loop, refusal -> refused.add("excess"));

        large.addRequests(8 * MEGABYTE, 8 * MEGABYTE);
        assertThat(large.isMemoryShort()).isTrue();
        heap.addRequests(8 * MEGABYTE, 0);
        excess.addRequests(6 * MEGABYTE, 6 * MEGABYTE);

        assertThat(refused).containsExactly("heap", "excess");
        large.addRequests(-8 * MEGABYTE, 0);
        assertThat(large.isMemoryShort()).isFalse();
        assertThat(receiving.hasRoomFor(12 * MEGABYTE)).isTrue();
    }

    @Test
    void aBacklogThatOutlivesItsConnectionStaysCounted() {
        var backlog = new ConnectionBacklog(budget, MemoryBudget.unlimited(), loop, refusal -> {});
        backlog.add(3 * MEGABYTE);

        backlog.close();
        assertThat(budget.isHalfSpent()).isTrue();
        backlog.add(-3 * MEGABYTE);
        assertThat(budget.isHalfSpent()).isFalse();
    }

    @Test
    void connectionsOnManyLoopsNeverHoldMoreThanTheLimitTogether() {
        var held = new AtomicLong();
        List<MemoryBudget.Account> accounts = new CopyOnWriteArrayList<>();
        SixteenThreads.run(thread -> {
            for (int connection = 0; connection < 100; connection++) {
                MemoryBudget.Account account = budget.open(loop, refusal -> {});
                accounts.add(account);
                try {
                    account.hold(4096, 4096, false);
                    held.addAndGet(4096);
                } catch (MalformedMessageException refusal) {
                    assertThat(refusal).hasMessageContaining("rookery.max.receiving.bytes");
                }
            }
        });

        assertThat(held.get()).isBetween(4L * MEGABYTE - SixteenThreads.COUNT * 4096, 4L * MEGABYTE);
        accounts.forEach(MemoryBudget.Account::close);
    }

    private final class Sender {
        private final FrameReader reader;
        private int headStart = Short.BYTES;

        Sender(Api api, int size) {
            reader = new FrameReader(allocator, 100 * MEGABYTE, budget.open(loop, refusal -> evict()), this::arrived);
            senders.add(this);
            reader.read(Unpooled.buffer().writeInt(size).writeShort(api.key()));
        }

        Sender send(int bytes) {
            reader.read(Unpooled.buffer().writeZero(bytes - headStart));
            headStart = 0;
            return this;
        }

        private void arrived(ByteBuf frame) {
            frameSizes.add(frame.readableBytes());
            frame.release();
        }

        private void evict() {
            evicted.add(this);
            reader.close();
        }
    }
}
