package io.rookery.queues.settings;

import io.rookery.settings.DataType;
import io.rookery.settings.ValueType;
import java.time.Duration;
import java.time.format.DateTimeParseException;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.UnaryOperator;

/**
 * Where a share group starts in a partition in which it has no state.
 *
 * @param ageMillis for {@link Strategy#BY_DURATION}, how old the first record may be; otherwise 0
 */
public record ShareOffsetReset(Strategy strategy, long ageMillis) {
    private static final String BY_DURATION = "by_duration:";

    static final ValueType<ShareOffsetReset> TYPE = new ValueType<>(
            DataType.STRING,
            "latest, earliest, or by_duration: with an ISO 8601 duration, as in by_duration:PT1H",
            ShareOffsetReset::read,
            UnaryOperator.identity());

    /** Kafka's three. */
    public enum Strategy {
        LATEST,
        EARLIEST,
        BY_DURATION
    }

    private static Optional<ShareOffsetReset> read(String text) {
        return switch (text) {
            case "latest" -> Optional.of(new ShareOffsetReset(Strategy.LATEST, 0));
            case "earliest" -> Optional.of(new ShareOffsetReset(Strategy.EARLIEST, 0));
            default ->
                text.startsWith(BY_DURATION) ? byDuration(text.substring(BY_DURATION.length())) : Optional.empty();
        };
    }

    private static Optional<ShareOffsetReset> byDuration(String text) {
        try {
            return Optional.of(Duration.parse(text))
                    .filter(age -> !age.isNegative())
                    .map(age -> new ShareOffsetReset(Strategy.BY_DURATION, TimeUnit.MILLISECONDS.convert(age)));
        } catch (DateTimeParseException notADuration) {
            return Optional.empty();
        }
    }
}
