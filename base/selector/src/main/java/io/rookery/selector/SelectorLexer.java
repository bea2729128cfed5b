package io.rookery.selector;

import io.rookery.runtime.Quoting;
import io.rookery.selector.SelectorToken.Kind;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Cuts a filter into tokens, one at a time, so that the first mistake is the one that is reported. */
final class SelectorLexer {
    private static final String BYTE_ORDER_MARK = "\uFEFF";
    private static final String CURLY_QUOTES = "‘’‚“”„´";
    private static final Set<String> OPERATORS = Set.of("=", "<>", "<", "<=", ">", ">=");

    private static final Pattern SPACE = Pattern.compile("\\s+");
    private static final Pattern WORD = Pattern.compile("[\\p{L}_$][\\p{L}\\p{Nd}_$.-]*");
    private static final Pattern KEYWORD =
            Pattern.compile("(?i)AND|OR|NOT|IN|LIKE|ESCAPE|BETWEEN|IS|NULL|TRUE|FALSE|KEY");
    // These two take more than is valid, so that an error is about all of 10ms or of ==.
    private static final Pattern NUMBER = Pattern.compile("[+-]?\\.?\\d[\\p{L}\\p{Nd}_.:+-]*");
    private static final Pattern OPERATOR = Pattern.compile("[=<>!&|~≠≤≥]+");
    private static final Pattern PUNCTUATION = Pattern.compile("[(),]");

    private final String filter;
    private int index;

    SelectorLexer(String filter) {
        // Editors put the mark at the start of a file, and show no column for it.
        this.filter = filter.startsWith(BYTE_ORDER_MARK) ? filter.substring(1) : filter;
    }

    void refuseIfLongerThan(int maxCharacters) {
        int characters = filter.codePointCount(0, filter.length());
        if (characters > maxCharacters) {
            throw refusal(
                    filter.offsetByCodePoints(0, maxCharacters),
                    "it has " + characters + " characters, and may have " + maxCharacters
                            + ". Shorten it, or let producers set a header that sums up the condition.");
        }
    }

    InvalidSelectorException refusal(int at, String causeAndCure) {
        return new InvalidSelectorException(filter, at, causeAndCure);
    }

    SelectorToken next() {
        skip(SPACE);
        int start = index;
        if (index == filter.length()) {
            return token(Kind.END, start);
        } else if (filter.charAt(index) == '\'') {
            return quoted(Kind.TEXT, "'");
        } else if (filter.charAt(index) == '"') {
            return quoted(Kind.QUOTED_NAME, "\"");
        } else if (skip(WORD)) {
            return token(KEYWORD.matcher(filter).region(start, index).matches() ? Kind.KEYWORD : Kind.NAME, start);
        } else if (skip(NUMBER)) {
            return number(start);
        } else if (skip(OPERATOR)) {
            return operator(start);
        } else if (skip(PUNCTUATION)) {
            return token(Kind.PUNCTUATION, start);
        }
        throw refusal(start, strayCharacter(filter.codePointAt(start)));
    }

    private boolean skip(Pattern pattern) {
        Matcher matcher = pattern.matcher(filter).region(index, filter.length());
        boolean found = matcher.lookingAt();
        if (found) {
            index = matcher.end();
        }
        return found;
    }

    private SelectorToken token(Kind kind, int start) {
        return new SelectorToken(kind, filter.substring(start, index), start, index);
    }

    private SelectorToken quoted(Kind kind, String quote) {
        int start = index++;
        var text = new StringBuilder();
        while (index < filter.length() && filter.charAt(index) != '\n' && filter.charAt(index) != '\r') {
            if (filter.startsWith(quote, index)) {
                index++;
                if (!filter.startsWith(quote, index)) {
                    return new SelectorToken(kind, text.toString(), start, index);
                }
            }
            int character = filter.codePointAt(index);
            if (Character.getType(character) == Character.SURROGATE) {
                throw refusal(index, "this is half of a character, and has no UTF-8. Type it again.");
            }
            text.appendCodePoint(character);
            index += Character.charCount(character);
        }
        boolean hasCurly = text.chars().anyMatch(character -> CURLY_QUOTES.indexOf(character) >= 0);
        throw refusal(
                start,
                "this quote is not closed" + (index < filter.length() ? " before the line break" : "")
                        + (hasCurly ? ". Replace the curly quote with a straight " : ". End it with ") + quote + ".");
    }

    private SelectorToken number(int start) {
        SelectorToken number = token(Kind.NUMBER, start);
        if (DecimalText.read(ByteSpan.of(number.text())) == null) {
            throw refusal(
                    start,
                    Quoting.quote(number.text()) + " is not a number such as 12, -0.5 or 1e6, of at most "
                            + DecimalText.MAX_LENGTH + " characters and with at most " + DecimalText.MAX_EXPONENT_DIGITS
                            + " digits in its exponent. Put text in single quotes, and a header's name in double quotes.");
        }
        return number;
    }

    private SelectorToken operator(int start) {
        SelectorToken operator = token(Kind.OPERATOR, start);
        if (OPERATORS.contains(operator.text())) {
            return operator;
        }
        String meant =
                switch (operator.text()) {
                    case "==", "===" -> "=";
                    case "!=", "!==", "≠" -> "<>";
                    case "=<", "≤" -> "<=";
                    case "=>", "≥" -> ">=";
                    case "&&", "&" -> "AND";
                    case "||", "|" -> "OR";
                    case "!" -> "NOT";
                    case "~", "=~" -> "LIKE";
                    default -> "=, <>, <, <=, > or >=";
                };
        throw refusal(start, Quoting.quote(operator.text()) + " is not an operator. Write " + meant + ".");
    }

    private static String strayCharacter(int character) {
        String shown = Character.toString(character);
        int type = Character.getType(character);
        if (shown.equals(BYTE_ORDER_MARK)) {
            return "an invisible byte-order mark is here. Delete it.";
        } else if (Character.isSpaceChar(character) || type == Character.FORMAT || type == Character.CONTROL) {
            return "an invisible character is here, " + Objects.requireNonNullElse(Character.getName(character), "")
                    + ". Delete it, or type a plain space.";
        } else if (CURLY_QUOTES.contains(shown)) {
            return "this is a curly quote. Put text in straight single quotes, as in region = 'eu'.";
        }
        String cure =
                switch (character) {
                    case '`' -> "Put text in single quotes, and a header's name in double quotes.";
                    case '[', ']', '{', '}' -> "Use parentheses, as in region IN ('eu', 'us').";
                    case '+', '-', '*', '/', '%' ->
                        "A filter has no arithmetic or comments. Put a pattern in single quotes, and a header's name in double quotes.";
                    case '\\' -> "Remove it. A quote in text is written twice, as in 'it''s'.";
                    default -> "Remove it, or put the header's name in double quotes if it is part of that.";
                };
        return Quoting.quote(shown) + " has no meaning here. " + cure;
    }
}
