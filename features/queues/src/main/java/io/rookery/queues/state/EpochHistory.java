package io.rookery.queues.state;

import io.rookery.log.EpochEnd;
import io.rookery.log.Log;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;

/**
 * The last few leader epochs of the records below a group's end offset, newest first. It shows a later leader how much
 * of its own log is the log that the group has read. The last epoch alone would not, if that log has none of it.
 */
public record EpochHistory(List<Start> starts) {
    public static final EpochHistory UNKNOWN = new EpochHistory(List.of());

    private static final int MAX_EPOCHS = 4;

    /** Where an epoch's records begin. */
    public record Start(int epoch, long offset) {}

    /** For a later end offset in the same log. It is this one, unless the last record is of another epoch. */
    public EpochHistory upTo(long endOffset, Log log) {
        // If retention has taken the last record, the next one vouches for the place.
        int epoch = log.epochAt(Math.max(endOffset - 1, log.startOffset()));
        if (!starts.isEmpty() && starts.get(0).epoch() == epoch) {
            return this;
        }
        List<Start> found = new ArrayList<>();
        while (epoch >= 0 && found.size() < MAX_EPOCHS) {
            long start = epoch == 0 ? 0 : log.endOfEpoch(epoch - 1).endOffset();
            found.add(new Start(epoch, start));
            epoch = log.epochAt(start - 1);
        }
        return new EpochHistory(List.copyOf(found));
    }

    /** The offset below which a log holds the records that the group has read, as far as it holds any. */
    public long agreedEnd(long endOffset, long logEndOffset, IntFunction<EpochEnd> endOfEpoch) {
        long agreed = Math.min(endOffset, logEndOffset);
        for (Start start : starts) {
            EpochEnd found = endOfEpoch.apply(start.epoch());
            if (found.epoch() >= 0) {
                agreed = Math.min(agreed, found.endOffset());
            }
            if (found.epoch() == start.epoch()) {
                break;
            }
            agreed = Math.min(agreed, start.offset());
        }
        return agreed;
    }
}
