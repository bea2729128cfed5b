package io.rookery.network;

import io.rookery.protocol.MalformedMessageException;
import io.rookery.protocol.message.Api;
import java.util.concurrent.atomic.AtomicLong;

/**
 * The memory that all connections together may hold in unfinished frames. A frame that finds it spent is refused: were
 * it to wait, half-read frames could wait for each other for ever.
 */
final class ReceiveBudget {
    private final long limit;
    private final AtomicLong taken = new AtomicLong();

    ReceiveBudget(long limit) {
        this.limit = limit;
    }

    static ReceiveBudget unlimited() {
        return new ReceiveBudget(Long.MAX_VALUE);
    }

    /** Whether replication or control may depend on a request with this API key. */
    static boolean isVital(int apiKey) {
        return Api.of(apiKey)
                .filter(api -> switch (api) {
                    case FETCH, LEADER_AND_ISR, UPDATE_METADATA, STOP_REPLICA, ALTER_PARTITION -> true;
                    default -> false;
                })
                .isPresent();
    }

    /** Vital requests may go a quarter over the limit, so that producers cannot crowd them out. */
    void take(int bytes, boolean vital) {
        if (taken.addAndGet(bytes) - (vital ? limit / 4 : 0) > limit) {
            giveBack(bytes);
            throw new MalformedMessageException(
                    "unfinished requests already hold %d bytes. Send smaller ones, or raise rookery.max.receiving.bytes"
                            .formatted(taken.get()));
        }
    }

    void giveBack(int bytes) {
        taken.addAndGet(-bytes);
    }
}
