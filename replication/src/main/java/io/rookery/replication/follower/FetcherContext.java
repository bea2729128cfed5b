package io.rookery.replication.follower;

import io.rookery.runtime.Clock;
import io.rookery.runtime.RateLimit;
import io.rookery.runtime.Scheduler;
import java.util.function.LongSupplier;

/** What the fetchers of a broker share. */
public record FetcherContext(
        int brokerId,
        FollowerConfig config,
        RateLimit throttle,
        LongSupplier brokerEpoch,
        Clock clock,
        Scheduler scheduler) {}
