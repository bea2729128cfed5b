package io.rookery.log.producer;

/**
 * What a log knows of a producer. The sequence and the offsets are -1 where there is none.
 *
 * @param lastOffset where its last records in this epoch end
 * @param coordinatorEpoch that of its last marker
 */
public record ProducerSummary(
        long id,
        short epoch,
        int lastSequence,
        long lastOffset,
        long lastTimestamp,
        int coordinatorEpoch,
        long transactionStart) {}
