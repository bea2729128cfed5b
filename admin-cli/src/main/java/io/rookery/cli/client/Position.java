package io.rookery.cli.client;

import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** A place in a partition, as a user names it. */
public sealed interface Position {
    String FORMS = "start, end, an offset, a time such as 2026-01-31T09:00:00Z, or an age such as 90s, 15m, 2h or 7d";

    /** One of a partition's two ends. */
    enum Edge implements Position {
        START,
        END
    }

    /** The record with this offset. */
    record Offset(long offset) implements Position {}

    /** The first record at or after this time, or the end if there is none. */
    record Time(Instant time) implements Position {}

    /** Reads an option's value. */
    final class Converter implements ITypeConverter<Position> {
        private static final Pattern AGE = Pattern.compile("(\\d{1,9})([SMHD])");

        @Override
        public Position convert(String value) {
            String text = value.strip().toUpperCase(Locale.ROOT);
            Matcher age = AGE.matcher(text);
            if (text.equals("START") || text.equals("END")) {
                return Edge.valueOf(text);
            }
            if (text.matches("\\d{1,18}")) {
                return new Offset(Long.parseLong(text));
            }
            try {
                Instant time = age.matches()
                        ? Instant.now().minus(Duration.parse((age.group(2).equals("D") ? "P" : "PT") + text))
                        : OffsetDateTime.parse(text.replace(' ', 'T')).toInstant();
                // The protocol gives negative times other meanings, such as "the end".
                return new Time(Instant.ofEpochMilli(Math.max(0, time.toEpochMilli())));
            } catch (DateTimeException | ArithmeticException e) {
                throw new TypeConversionException("'%s' is not %s. A time needs its zone".formatted(value, FORMS));
            }
        }
    }
}
