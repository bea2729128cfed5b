package io.rookery.log.producer;

/**
 * A batch starts beyond the next sequence that the log has for its producer.
 *
 * @param expected that next sequence; 0 for a new producer or producer epoch
 * @param lastOffset of the producer's last batch in the log; -1 if there is none
 * @param isTolerated whether the log takes the batch all the same, since its producer may merely have expired
 */
public record SequenceGap(int expected, long lastOffset, boolean isTolerated) {}
