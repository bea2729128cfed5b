package io.rookery.tracing.gather;

/** What a {@link NoteBuffer} needs of its broker. Any thread may call it. */
interface NoteSink {
    /** If not, the caller's event goes unnoted, which makes a gap. */
    boolean isOn();

    long wallMillis();

    /** Whether there is room for one more note. If not, that makes a gap. */
    boolean admitNote();

    /** Has the buffer drained at the end of the interval. */
    void enlist(NoteBuffer buffer);

    /** Ends the interval early, for a note that no later one could make up for. */
    void hurry(boolean createsTopic);
}
