package io.rookery.selector;

import org.jspecify.annotations.Nullable;

/**
 * A number that is compared digit by digit where it lies. That is exact, as a double is not for a 64-bit id, and needs
 * none of a BigDecimal's copies.
 *
 * @param scale the power of ten by which 0.DIGITS is multiplied
 * @param from the index of the first digit that is not zero
 * @param to the index behind the last digit; the point may lie before it
 */
record DecimalText(ByteSpan text, int sign, int scale, int from, int to) {
    static final int MAX_LENGTH = 100;
    static final int MAX_EXPONENT_DIGITS = 4;

    /** Null if the text is not a number. */
    static @Nullable DecimalText read(ByteSpan text) {
        if (text.length() > MAX_LENGTH) {
            return null;
        }
        int start = skipSign(text, 0);
        int point = skipDigits(text, start);
        int fraction = text.get(point) == '.' ? point + 1 : point;
        int to = skipDigits(text, fraction);
        if (point == start && to == fraction) {
            return null;
        }
        int exponent = 0;
        if (to < text.length()) {
            int digits = skipSign(text, to + 1);
            if ((text.get(to) != 'e' && text.get(to) != 'E')
                    || skipDigits(text, digits) != text.length()
                    || digits == text.length()
                    || text.length() - digits > MAX_EXPONENT_DIGITS) {
                return null;
            }
            for (int i = digits; i < text.length(); i++) {
                exponent = 10 * exponent + (text.get(i) - '0');
            }
            exponent *= signAt(text, to + 1);
        }
        int from = start;
        while (from < to && (text.get(from) == '0' || text.get(from) == '.')) {
            from++;
        }
        int scale = exponent + (from < point ? point : fraction) - from;
        return new DecimalText(text, from == to ? 0 : signAt(text, 0), scale, from, to);
    }

    int compare(DecimalText other) {
        if (sign != other.sign) {
            return sign - other.sign;
        }
        return sign * (scale != other.scale ? scale - other.scale : compareDigits(other));
    }

    private int compareDigits(DecimalText other) {
        int mine = from;
        int theirs = other.from;
        while (mine < to || theirs < other.to) {
            mine = skipPoint(mine);
            theirs = other.skipPoint(theirs);
            int order = digit(mine++) - other.digit(theirs++);
            if (order != 0) {
                return order;
            }
        }
        return 0;
    }

    private int skipPoint(int index) {
        return text.get(index) == '.' ? index + 1 : index;
    }

    private int digit(int index) {
        return index < to ? text.get(index) : '0';
    }

    private static int signAt(ByteSpan text, int index) {
        return text.get(index) == '-' ? -1 : 1;
    }

    private static int skipSign(ByteSpan text, int index) {
        return text.get(index) == '-' || text.get(index) == '+' ? index + 1 : index;
    }

    private static int skipDigits(ByteSpan text, int index) {
        int end = index;
        while (text.get(end) >= '0' && text.get(end) <= '9') {
            end++;
        }
        return end;
    }
}
