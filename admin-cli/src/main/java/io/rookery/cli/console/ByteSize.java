package io.rookery.cli.console;

import java.util.Locale;

/** A number of bytes, which a person sees with a unit. */
public record ByteSize(long bytes) {
    private static final String PREFIXES = "KMGTPE";

    @Override
    public String toString() {
        int power = (Long.SIZE - 1 - Long.numberOfLeadingZeros(bytes)) / 10;
        return power == 0
                ? bytes + " B"
                : String.format(Locale.ROOT, "%.1f %ciB", bytes / Math.pow(1024, power), PREFIXES.charAt(power - 1));
    }
}
