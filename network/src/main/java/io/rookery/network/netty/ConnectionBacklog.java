package io.rookery.network.netty;

import io.rookery.network.pipeline.ConnectionLoop;
import io.rookery.protocol.MalformedMessageException;
import java.util.function.Consumer;

/** The memory that one connection holds up: answers that it has not read, and whole requests that wait. */
final class ConnectionBacklog {
    private static final int SMALL_BYTES = 65_536;

    private final MemoryBudget budget;
    private final MemoryBudget.Account account;
    private final ConnectionLoop loop;
    private final Consumer<MalformedMessageException> onRefusal;
    private long bytes;
    private boolean broker;
    private boolean closed;

    /** The consumer is called in a task of its own, and must close the connection. */
    ConnectionBacklog(MemoryBudget budget, ConnectionLoop loop, Consumer<MalformedMessageException> onRefusal) {
        this.budget = budget;
        this.account = budget.open(loop, onRefusal);
        this.loop = loop;
        this.onRefusal = onRefusal;
    }

    /** The change is negative for bytes that have moved on. */
    void add(long change) {
        bytes += change;
        if (change < 0) {
            account.progressed();
        }
        try {
            account.hold(bytes, bytes, broker || bytes <= SMALL_BYTES);
        } catch (MalformedMessageException refusal) {
            loop.execute(() -> onRefusal.accept(refusal));
        }
        closeIfFreed();
    }

    boolean isMemoryShort() {
        return budget.isHalfSpent();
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
        }
    }
}
