package io.rookery.coordinator.group;

import io.rookery.api.trace.RangeObserver;
import io.rookery.coordinator.GroupConfig;
import io.rookery.coordinator.TopicsImage;
import io.rookery.coordinator.membership.GroupTypes;
import io.rookery.runtime.Clock;
import io.rookery.runtime.Scheduler;
import io.rookery.settings.ResolvedGroupSettings;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.random.RandomGenerator;

/**
 * What all partitions of one broker's coordinator share.
 *
 * @param random safe to use from any thread
 */
record GroupContext(
        GroupConfig config,
        Function<String, ResolvedGroupSettings> settings,
        GroupTypes types,
        Clock clock,
        Scheduler scheduler,
        RandomGenerator random,
        Supplier<TopicsImage> topics,
        GroupMemory memory,
        Supplier<RangeObserver> observers) {}
