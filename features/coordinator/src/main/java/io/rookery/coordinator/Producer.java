package io.rookery.coordinator;

/** One incarnation of a producer. */
public record Producer(long id, short epoch) {
    public static final Producer NONE = new Producer(-1, (short) -1);
}
