package io.rookery.routing.delivery;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.rookery.replication.read.ReplicaRead;
import io.rookery.routing.cursor.DuePosition;
import io.rookery.routing.cursor.RouteCursor;
import io.rookery.routing.timer.TimerEntry;
import io.rookery.routing.timer.TimerIndex;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;

/** Brings an index up to a stored cursor, by reading what it lacks from the log. */
final class TimerLoader {
    private final SourceLog source;
    private final TimerIndex index;
    private final RouteCursor stored;
    private final DueTimes dueTimes;
    private final RouteMemory memory;
    private final Executor executor;
    private final CompletableFuture<Void> loaded = new CompletableFuture<>();
    private boolean isReading;

    /** The index must not reach beyond the cursor. */
    TimerLoader(
            SourceLog source,
            TimerIndex index,
            RouteCursor stored,
            DueTimes dueTimes,
            RouteMemory memory,
            Executor executor) {
        this.source = source;
        this.index = index;
        this.stored = stored;
        this.dueTimes = dueTimes;
        this.memory = memory;
        this.executor = executor;
    }

    /** Makes an index forget what was added ahead of its stored cursor, and the records that its log has lost. */
    static void verify(TimerIndex index, SourceLog source) {
        index.rewind();
        index.truncateTo(source.intactBelow(index.endOffset(), index.epoch()));
    }

    CompletionStage<Void> loaded() {
        return loaded;
    }

    /** Starts it, and has it go on once the index has room again, or more of the log is committed. */
    void wake() {
        if (isReading || loaded.isDone()) {
            return;
        }
        long from = Math.min(
                stored.scanOffset(), Math.max(index.endOffset(), Math.max(stored.owedOffset(), source.startOffset())));
        extend(List.of(), from);
        if (from == stored.scanOffset()) {
            loaded.complete(null);
        } else if (!index.isFull() && from < source.committedOffset()) {
            isReading = true;
            source.read(from, memory.stepBytes())
                    .thenAcceptAsync(this::add, executor)
                    .whenCompleteAsync(
                            (added, failure) -> {
                                if (failure != null) {
                                    loaded.completeExceptionally(failure);
                                }
                            },
                            executor);
        }
    }

    private void add(ReplicaRead read) {
        // Otherwise damage was found meanwhile, and it must begin further back.
        if (index.endOffset() == read.fromOffset()) {
            List<TimerEntry> waiting = new ArrayList<>();
            var budget = new StepBudget(Integer.MAX_VALUE, memory.stepBytes());
            ByteBuf scratch = Unpooled.buffer();
            long next = SourceLog.walk(read, record -> {
                if (record.offset() >= stored.scanOffset() || budget.isSpent()) {
                    return false;
                }
                DuePosition due = dueTimes.of(record);
                if (due != null && !stored.covers(due)) {
                    byte[] content = SourceRecord.of(record, scratch).content();
                    budget.spend(content.length);
                    waiting.add(TimerEntry.of(due, content));
                }
                return true;
            });
            extend(waiting, Math.min(next, stored.scanOffset()));
        }
        isReading = false;
        if (read.nextOffset() > read.fromOffset()) {
            wake();
        }
    }

    private void extend(List<TimerEntry> entries, long endOffset) {
        index.extend(entries, endOffset);
        index.settle(stored, source.epochBefore(endOffset));
    }
}
