package io.rookery.log.directory;

import io.rookery.protocol.TopicPartition;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;

/** Passes on the word that a log needs repair, from whichever part of storage has found it. */
public final class DamageNotices {
    private final AtomicLong found = new AtomicLong();
    private volatile Consumer<TopicPartition> listener = partition -> {};

    /** The listener is called under the log's locks, so it may only queue work. */
    public void sendTo(Consumer<TopicPartition> next) {
        listener = next;
    }

    /** How many damaged ranges have been found since the start. */
    public long rangesFound() {
        return found.get();
    }

    public void onRangeFound(TopicPartition partition) {
        found.incrementAndGet();
        onChange(partition);
    }

    public void onChange(TopicPartition partition) {
        listener.accept(partition);
    }
}
