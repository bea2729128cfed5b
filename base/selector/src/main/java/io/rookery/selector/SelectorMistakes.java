package io.rookery.selector;

import io.rookery.runtime.Quoting;
import io.rookery.selector.SelectorToken.Kind;

/** Words the cause and the cure for a token that does not fit, by what its writer most likely meant. */
final class SelectorMistakes {
    private static final String NO_ARITHMETIC = "a filter has no arithmetic. Compare the header with the result.";

    private SelectorMistakes() {}

    static String insteadOfCondition(SelectorToken previous, SelectorToken found) {
        if (found.kind() == Kind.KEYWORD) {
            return keyword(found) + " Otherwise, put a header's name or a whole condition before it.";
        } else if (previous.is("NOT") && found.kind() == Kind.OPERATOR) {
            return keyword(previous);
        }
        return "a condition is missing. Write one such as region = 'eu'.";
    }

    static String insteadOfOperator(SelectorToken previous, SelectorToken found) {
        if (previous.is("NOT")) {
            return "NOT after a name goes with IN, LIKE or BETWEEN. For the others, write <> or IS NOT NULL.";
        } else if (found.is("(")) {
            return "there is no function but KEY(). Compare the header itself.";
        } else if (previous.kind() == Kind.NAME && previous.text().equalsIgnoreCase("WHERE")) {
            return "a filter is only the condition. Leave out WHERE.";
        } else if (previous.kind() == Kind.QUOTED_NAME && found.kind() == Kind.END) {
            return "double quotes enclose a header's name, and a name is not a condition. "
                    + "Remove them if they enclose the whole filter, or add a comparison.";
        } else if (isSigned(found)) {
            return NO_ARITHMETIC;
        }
        return "a comparison is missing after the name. "
                + "Add =, <>, <, <=, >, >=, IN, LIKE, BETWEEN or IS NULL, as in urgent = TRUE.";
    }

    static String insteadOfValue(SelectorToken found) {
        String asText = Quoting.quote(found.text().replace("'", "''"));
        if (found.is("NULL")) {
            return "nothing can be compared with NULL. Write IS NULL or IS NOT NULL.";
        } else if (found.kind() == Kind.QUOTED_NAME) {
            return "double quotes enclose a header's name, but a value is needed. Put text in single quotes: " + asText
                    + ".";
        } else if (found.kind() == Kind.NAME || found.kind() == Kind.KEYWORD) {
            return "a value is needed, and two headers cannot be compared. Put text in single quotes: " + asText
                    + ". If a shell has removed them, put the whole filter in double quotes there.";
        }
        return "a value is missing. Write text in single quotes, a number, TRUE or FALSE.";
    }

    static String afterCondition(SelectorToken previous, SelectorToken found) {
        if (found.is(")")) {
            return "this parenthesis closes nothing. Remove it, or add a ( for it.";
        } else if (found.is(",") && previous.kind() == Kind.NUMBER) {
            return "a comma belongs only in an IN list. Write numbers as in 1000.5, and join conditions with AND or OR.";
        } else if (found.kind() == Kind.OPERATOR) {
            return "comparisons cannot be chained. Use BETWEEN, or join two with AND.";
        } else if (isSigned(found)) {
            return NO_ARITHMETIC;
        } else if (previous.kind() == Kind.TEXT && previous.end() == found.start() && !found.is(",")) {
            return "the text has ended before this. Close each text, and write a quote in it twice, as in 'it''s'.";
        }
        return "the condition has ended before this. Join conditions with AND or OR.";
    }

    private static String keyword(SelectorToken keyword) {
        return keyword.text() + " is a keyword. For a header of that name, write \"" + keyword.text() + "\".";
    }

    private static boolean isSigned(SelectorToken token) {
        return token.kind() == Kind.NUMBER
                && (token.text().startsWith("-") || token.text().startsWith("+"));
    }
}
