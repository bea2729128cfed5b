package io.rookery.api.route;

import com.google.re2j.Pattern;
import com.google.re2j.PatternSyntaxException;
import io.rookery.protocol.ApiException;
import io.rookery.protocol.ErrorCode;
import io.rookery.runtime.Quoting;

/** Compiles the regular expressions that clients send, at a bounded cost. */
public final class ClientPatterns {
    private static final int MAX_EXPANDED_LENGTH = 10_000;
    private static final Pattern REPEAT = Pattern.compile("(\\)|\\\\E)?\\{(?:\\d+,)?(\\d{1,9}),?\\}");

    private ClientPatterns() {}

    /** Throws an ApiException if the expression is not one that the broker will run. */
    public static Pattern compile(String expression) {
        if (expandedLength(expression) > MAX_EXPANDED_LENGTH) {
            throw invalid("with its counted repeats written out, it may be longer than " + MAX_EXPANDED_LENGTH
                    + " characters. Shorten it, or use + and * in place of counts");
        }
        try {
            return Pattern.compile(expression);
        } catch (PatternSyntaxException malformed) {
            throw invalid(malformed.getDescription() + " at " + Quoting.quote(malformed.getPattern())
                    + ". Write it in RE2 syntax");
        } catch (StackOverflowError tooDeep) {
            throw invalid("its groups are nested too deeply. Flatten it");
        }
    }

    /** An upper bound. The library writes repeats out, and nested ones would fill the heap. */
    private static double expandedLength(String expression) {
        double length = expression.length();
        double factor = 1;
        for (var repeat = REPEAT.matcher(expression); repeat.find(); ) {
            int count = Math.max(1, Integer.parseInt(repeat.group(2)));
            if (repeat.group(1) == null) {
                length += count;
            } else {
                factor *= count;
            }
        }
        return length * factor;
    }

    private static ApiException invalid(String problem) {
        return new ApiException(ErrorCode.INVALID_REGULAR_EXPRESSION, "The pattern is invalid: " + problem + ".");
    }
}
