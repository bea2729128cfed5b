package io.rookery.runtime;

import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Several of a thing that all event loops change, so that each loop mostly has one to itself. */
public final class Stripes<T> {
    private static final int MAX_COUNT = 256;

    /** A power of two, and well above the loops, since a thread's stripe is a matter of chance. */
    static final int COUNT =
            Math.min(MAX_COUNT, Integer.highestOneBit(8 * Runtime.getRuntime().availableProcessors() - 1));

    private final List<T> stripes;

    public Stripes(Supplier<T> newStripe) {
        stripes = Stream.generate(newStripe).limit(COUNT).toList();
    }

    /** Always the same one for a thread. Other threads may have it too. */
    public T own() {
        return stripes.get(ownIndex());
    }

    public List<T> all() {
        return stripes;
    }

    static int ownIndex() {
        return (int) Thread.currentThread().getId() & (COUNT - 1);
    }
}
