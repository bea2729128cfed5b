package io.rookery.cli.console;

import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** Reads a length of time. */
public final class DurationConverter implements ITypeConverter<Duration> {
    private static final Pattern FORM = Pattern.compile("(\\d{1,9})(ms|s|m|h|d)");

    /** In the largest unit that says it exactly. */
    public static String text(long millis) {
        for (String unit : List.of("d", "h", "m", "s")) {
            long unitMillis = new DurationConverter().convert("1" + unit).toMillis();
            if (millis % unitMillis == 0) {
                return millis / unitMillis + unit;
            }
        }
        return millis + "ms";
    }

    @Override
    public Duration convert(String value) {
        Matcher time = FORM.matcher(value.strip().toLowerCase(Locale.ROOT));
        if (!time.matches()) {
            throw new TypeConversionException(
                    "'%s' is not a length of time, such as 500ms, 90s, 30m, 2h or 7d".formatted(value));
        }
        long count = Long.parseLong(time.group(1));
        return switch (time.group(2)) {
            case "ms" -> Duration.ofMillis(count);
            case "s" -> Duration.ofSeconds(count);
            case "m" -> Duration.ofMinutes(count);
            case "h" -> Duration.ofHours(count);
            default -> Duration.ofDays(count);
        };
    }
}
