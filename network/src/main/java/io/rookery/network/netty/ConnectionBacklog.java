package io.rookery.network.netty;

import io.rookery.network.pipeline.ConnectionLoop;
import io.rookery.protocol.MalformedMessageException;
import java.util.function.Consumer;

/**
 * The memory that one connection holds up: answers that it has not read, and whole requests that wait. One request for
 * which the backlog budget has no room stays in the receiving budget, so that what was received is also served.
 */
final class ConnectionBacklog {
    private static final int SMALL_BYTES = 65_536;

    private final MemoryBudget budget;
    private final MemoryBudget.Account account;
    private final MemoryBudget.Account receivingAccount;
    private final ConnectionLoop loop;
    private final Consumer<MalformedMessageException> onRefusal;
    private long bytes;
    // The part of the bytes that the receiving budget holds.
    private long overflowBytes;
    private boolean broker;
    private boolean closed;

    /** The consumer is called in a task of its own, and must close the connection. */
    ConnectionBacklog(
            MemoryBudget budget,
            MemoryBudget receiving,
            ConnectionLoop loop,
            Consumer<MalformedMessageException> onRefusal) {
        this.budget = budget;
        this.account = budget.open(loop, onRefusal);
        this.receivingAccount = receiving.open(loop, onRefusal);
        this.loop = loop;
        this.onRefusal = onRefusal;
    }

    /** As {@link #add}. Only a frame may overflow, since the receiving budget is no share of the heap. */
    void addRequests(long change, long oneFrameBytes) {
        boolean overflows = change > 0 && bytes + change > SMALL_BYTES && !budget.hasRoomFor(change);
        overflowBytes = overflows ? oneFrameBytes : Math.min(overflowBytes, oneFrameBytes);
        add(change);
    }

    /** The change is negative for bytes that have moved on. */
    void add(long change) {
        bytes += change;
        if (change < 0) {
            account.progressed();
            receivingAccount.progressed();
        }
        try {
            // A whole request wants no more, so it does not yield to a smaller one unless it stalls.
            receivingAccount.hold(overflowBytes, 0, broker);
            long rest = bytes - overflowBytes;
            account.hold(rest, rest, broker || rest <= SMALL_BYTES);
        } catch (MalformedMessageException refusal) {
            loop.execute(() -> onRefusal.accept(refusal));
        }
        closeIfFreed();
    }

    boolean isMemoryShort() {
        return overflowBytes > 0 || budget.isHalfSpent();
    }

    void setBroker(boolean broker) {
        this.broker = broker;
    }

    /** What outlives the connection stays counted, or a client could shed its debt by connecting again. */
    void close() {
        closed = true;
        closeIfFreed();
    }

    private void closeIfFreed() {
        if (closed && bytes == 0) {
            account.close();
            receivingAccount.close();
        }
    }
}
