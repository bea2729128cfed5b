package io.rookery.tracing.note;

/** Something that a broker has noted about a partition. */
public sealed interface TraceNote permits RangeNote, CountNote {
    int partition();

    /** How many spans it holds, as a measure of its size. */
    int weight();
}
