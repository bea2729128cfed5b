package io.rookery.queues.settings;

import static io.rookery.settings.Setting.broker;
import static io.rookery.settings.Setting.group;
import static io.rookery.settings.ValueTypes.integers;
import static io.rookery.settings.ValueTypes.longs;
import static io.rookery.settings.ValueTypes.text;

import io.rookery.settings.FeatureSettings;
import io.rookery.settings.Setting;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** What Rookery adds to share groups. */
public final class QueueSettings implements FeatureSettings {
    private static final long LONGEST_BACK_OFF_MILLIS = Duration.ofDays(30).toMillis();
    private static final int MOST_BACK_OFFS = 25;

    public static final Setting<List<Long>> RETRY_BACKOFF_MS = group(
            "rookery.share.retry.backoff.ms",
            longs(0).where(wait -> wait <= LONGEST_BACK_OFF_MILLIS, "a wait")
                    .list()
                    .where(
                            waits -> waits.size() <= MOST_BACK_OFFS,
                            "a comma-separated list of up to 25 whole numbers, each from 0 to "
                                    + LONGEST_BACK_OFF_MILLIS + " (30 days)"),
            "",
            "The wait before each further delivery of a record, as in 1000,10000,600000. The last one repeats.");

    public static final Setting<Optional<String>> FILTER = group(
            "rookery.share.filter",
            text().optional(),
            "",
            "Only records that match this filter are handed out, as in region = 'eu' AND amount > 100. The group skips the others for good.");

    public static final Setting<Integer> PARTITION_MAX_RANGES = broker(
            "rookery.share.partition.max.ranges",
            integers(100, 100_000),
            50_000,
            "With this many ranges of unfinished records in a partition, a share group takes no new records there until some are finished.");

    public static final Setting<Integer> MAX_RANGES = broker(
            "rookery.share.max.ranges",
            integers(100),
            250_000,
            "The same for all groups and partitions of the broker together. It stops only those that have at least 100 ranges.");
}
