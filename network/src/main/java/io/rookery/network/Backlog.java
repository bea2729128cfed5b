package io.rookery.network;

import io.rookery.protocol.MalformedMessageException;
import java.util.function.Consumer;

/** The memory that one connection holds up: answers that it has not read, and whole requests that wait their turn. */
final class Backlog {
    private static final int SMALL_BYTES = 65_536;

    private final MemoryBudget.Account account;
    private final Loop loop;
    private final Consumer<MalformedMessageException> onRefusal;
    private long bytes;

    /** The consumer is called in a task of its own, and must close the connection. */
    Backlog(MemoryBudget budget, Loop loop, Consumer<MalformedMessageException> onRefusal) {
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
            account.hold(bytes, bytes, bytes <= SMALL_BYTES);
        } catch (MalformedMessageException refusal) {
            loop.execute(() -> onRefusal.accept(refusal));
        }
    }

    void close() {
        account.close();
    }
}
