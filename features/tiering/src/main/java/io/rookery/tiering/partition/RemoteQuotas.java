package io.rookery.tiering.partition;

import io.rookery.api.BrokerContext;
import io.rookery.runtime.TokenBucket;
import io.rookery.settings.Setting;
import io.rookery.tiering.policy.TieringSettings;

/** A broker's allowances for uploads and for remote reads. Any thread may use them. */
public record RemoteQuotas(Quota copy, Quota fetch) {
    public RemoteQuotas(BrokerContext context) {
        this(new Quota(context, TieringSettings.COPY_RATE), new Quota(context, TieringSettings.FETCH_RATE));
    }

    /** It may be overdrawn, since a segment or a read can be larger than any allowance. */
    static final class Quota {
        private static final long BURST_MILLIS = 1000;

        private final BrokerContext context;
        private final Setting<Long> rate;
        private final TokenBucket bucket = new TokenBucket(BURST_MILLIS);

        Quota(BrokerContext context, Setting<Long> rate) {
            this.context = context;
            this.rate = rate;
        }

        void take(long bytes) {
            long perSecond = context.settings().get(rate);
            // Without a limit nothing is owed, also if one is set a moment later.
            bucket.take(perSecond == Long.MAX_VALUE ? 0 : (double) bytes, (double) perSecond, nowMillis());
        }

        long debtMillis() {
            return bucket.debtMillis(context.settings().get(rate).doubleValue(), nowMillis());
        }

        private long nowMillis() {
            return context.environment().clock().monotonicMillis();
        }
    }
}
