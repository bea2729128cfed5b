package io.rookery.cli.console;

import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** Reads a number of bytes a second. */
public final class ByteRateConverter implements ITypeConverter<ByteSize> {
    private static final Pattern FORM = Pattern.compile("(?i)(\\d{1,18}(?:\\.\\d+)?) *(?:([KMG])(I)?)?B?(?:/S)?");
    private static final long LEAST = 1000;

    @Override
    public ByteSize convert(String value) {
        Matcher rate = FORM.matcher(value.strip());
        if (!rate.matches()) {
            throw new TypeConversionException(
                    "'%s' is not a rate in bytes, such as 500KB, 50MB or 1GiB".formatted(value));
        }
        int power = rate.group(2) == null ? 0 : 1 + "KMG".indexOf(rate.group(2).toUpperCase(Locale.ROOT));
        long bytes =
                Math.round(Double.parseDouble(rate.group(1)) * Math.pow(rate.group(3) == null ? 1000 : 1024, power));
        if (bytes < LEAST) {
            throw new TypeConversionException(
                    "'%s' is less than 1KB a second. Give it a unit, as in 50MB".formatted(value));
        }
        return new ByteSize(bytes);
    }
}
