package io.rookery.cli.trace;

import io.rookery.cli.client.Position;
import java.time.Instant;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** Reads {@code --since}: a time, or an age. */
final class SinceOption implements ITypeConverter<Instant> {
    static final String FORMS = "an age such as 90s, 15m, 2h or 7d, or a time such as 2026-01-31T09:00:00Z";

    @Override
    public Instant convert(String value) {
        try {
            if (new Position.Converter().convert(value) instanceof Position.Time time) {
                return time.time();
            }
        } catch (TypeConversionException unreadable) {
            throw refusal(value);
        }
        throw refusal(value);
    }

    private static TypeConversionException refusal(String value) {
        return new TypeConversionException("'%s' is not %s".formatted(value, FORMS));
    }
}
