package io.rookery.coordinator;

/** One incarnation of a producer. */
public record ProducerIdAndEpoch(long id, short epoch) {
    public static final ProducerIdAndEpoch NONE = new ProducerIdAndEpoch(-1, (short) -1);
}
