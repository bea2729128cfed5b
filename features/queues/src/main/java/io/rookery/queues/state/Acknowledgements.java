package io.rookery.queues.state;

import io.rookery.protocol.ApiException;
import io.rookery.protocol.ErrorCode;
import java.util.ArrayList;
import java.util.List;

/** One request's acknowledgements for one partition, as ascending ranges of one type each. */
public final class Acknowledgements {
    record Range(long first, long last, AcknowledgeType type) {}

    private final List<Range> ranges = new ArrayList<>(1);
    private long nextOffset;
    private boolean renews;

    /**
     * Adds a batch as the protocol has it.
     *
     * @param types one for all offsets, or one for each
     * @throws ApiException with INVALID_REQUEST
     */
    public Acknowledgements add(long first, long last, List<Byte> types) {
        if (first < nextOffset || last < first || last == Long.MAX_VALUE) {
            throw new ApiException(
                    ErrorCode.INVALID_REQUEST,
                    "The acknowledged offsets %d to %d are out of order. Send ranges that ascend and do not overlap."
                            .formatted(first, last));
        }
        if (types.size() != 1 && types.size() != last - first + 1) {
            throw new ApiException(
                    ErrorCode.INVALID_REQUEST,
                    "Offsets %d to %d come with %d acknowledgement types. Send one for all, or one for each."
                            .formatted(first, last, types.size()));
        }
        int from = 0;
        for (int index = 1; index <= types.size(); index++) {
            if (index == types.size() || !types.get(index).equals(types.get(from))) {
                AcknowledgeType type = AcknowledgeType.of(types.get(from));
                ranges.add(new Range(first + from, index == types.size() ? last : first + index - 1, type));
                renews |= type == AcknowledgeType.RENEW;
                from = index;
            }
        }
        nextOffset = last + 1;
        return this;
    }

    public boolean renews() {
        return renews;
    }

    List<Range> ranges() {
        return ranges;
    }
}
