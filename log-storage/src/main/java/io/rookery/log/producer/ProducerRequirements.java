package io.rookery.log.producer;

import java.util.function.Consumer;

/**
 * What a leader asks of a batch's producer, besides an epoch that has not been fenced.
 *
 * @param fromClient a coordinator's batches have no sequence, and may be markers
 * @param epochPerTransaction whether each transaction ends with a higher epoch, as in transaction version 2
 * @param verifiedAt where the log ended before the transaction was found to include it. The batch is refused if the
 *     transaction has ended here since, for no marker would follow it
 * @param onGap hears of a gap, under the append lock, before the log decides on it. It may throw another refusal
 */
public record ProducerRequirements(
        boolean fromClient, boolean epochPerTransaction, long verifiedAt, Consumer<SequenceGap> onGap) {
    private static final long UNVERIFIED = Long.MAX_VALUE;

    public static final ProducerRequirements CLIENT = new ProducerRequirements(true, false, UNVERIFIED);

    /** It needs no offset: its transaction's marker fences it, and one of its own epoch ends the transaction before. */
    public static final ProducerRequirements CLIENT_WITH_EPOCH_PER_TRANSACTION =
            new ProducerRequirements(true, true, UNVERIFIED);

    public static final ProducerRequirements COORDINATOR = new ProducerRequirements(false, false, UNVERIFIED);

    private ProducerRequirements(boolean fromClient, boolean epochPerTransaction, long verifiedAt) {
        this(fromClient, epochPerTransaction, verifiedAt, gap -> {});
    }

    public ProducerRequirements withOnGap(Consumer<SequenceGap> listener) {
        return new ProducerRequirements(fromClient, epochPerTransaction, verifiedAt, listener);
    }

    public static ProducerRequirements verifiedAt(long endOffset) {
        return new ProducerRequirements(true, false, endOffset);
    }

    public static ProducerRequirements marker(boolean raisesEpoch) {
        return new ProducerRequirements(false, raisesEpoch, UNVERIFIED);
    }
}
