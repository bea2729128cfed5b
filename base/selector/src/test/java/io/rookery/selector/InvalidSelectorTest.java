package io.rookery.selector;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A bad filter is refused with its place, cause and cure. */
class InvalidSelectorTest {
    @ParameterizedTest(name = "{index}: {0}")
    @CsvSource(delimiterString = " | ", quoteCharacter = '^', textBlock = """
            ^^                       | 1  | it is empty
            ^region = ^              | 10 | a value is missing
            region = "eu"            | 10 | Put text in single quotes: 'eu'.
            region IN ('a', "b")     | 17 | Put text in single quotes: 'b'.
            region LIKE "e%"         | 13 | Put it in single quotes
            region = eu              | 10 | If a shell has removed them
            region = `eu`            | 10 | Put text in single quotes
            region = ‘eu’            | 10 | this is a curly quote
            region = “eu”            | 10 | this is a curly quote
            region = 'eu’            | 10 | Replace the curly quote
            region = 'eu             | 10 | not closed. End it with '.
            "region = 'eu'           | 1  | not closed. End it with ".
            "region = 'eu'"          | 16 | Remove them if they enclose the whole filter
            'region' = 'eu'          | 1  | not compared with a header
            a = 'it's'               | 9  | write a quote in it twice
            a = 'it\\'s'             | 10 | write a quote in it twice
            a = \\'x\\'              | 5  | Remove it
            a == 1                   | 3  | '==' is not an operator. Write =.
            a != 1                   | 3  | Write <>.
            a => 1                   | 3  | Write >=.
            a ≤ 1                    | 3  | Write <=.
            a = 1 && b = 2           | 7  | Write AND.
            a = 1||b = 2             | 6  | Write OR.
            !(a = 1)                 | 1  | Write NOT.
            a = 1;                   | 6  | Remove it
            a = 1 b = 2              | 7  | Join conditions with AND or OR
            a = 1 AND                | 10 | a condition is missing
            a = 'x' OR 'y'           | 12 | as in region IN
            a = NULL                 | 5  | Write IS NULL
            a IS TRUE                | 6  | IS goes only with NULL
            a NOT NULL               | 7  | IS NOT NULL
            urgent AND a = 1         | 8  | as in urgent = TRUE
            a < TRUE                 | 3  | have no order
            a BETWEEN FALSE AND TRUE | 11 | have no order
            WHERE a = 1              | 7  | Leave out WHERE
            lower(a) = 'x'           | 6  | no function but KEY()
            key = 'x'                | 1  | Write KEY() for the record's key, or "key" for the header
            in = 1                   | 1  | write "in"
            not = 1                  | 5  | write "not"
            ce:type = 'x'            | 3  | name in double quotes
            3ds = 'x'                | 1  | name in double quotes
            a > 10ms                 | 5  | '10ms' is not a number
            a > 2025-01-01           | 5  | Put text in single quotes
            a > 1,000                | 6  | Write numbers as in 1000.5
            a * 2 > 1                | 3  | no arithmetic
            a -1 > 1                 | 3  | no arithmetic
            1 < a < 5                | 7  | Use BETWEEN
            (a = 1 OR (b = 1)        | 1  | not closed
            a = 1)                   | 6  | closes nothing
            a IN 1                   | 6  | a list in parentheses
            a IN ['x']               | 6  | Use parentheses
            a IN ()                  | 7  | a value is missing
            a IN (1 2)               | 9  | Put commas between
            a IN (1, 'x')            | 10 | this is text, but the first value is a number
            a BETWEEN 1, 2           | 12 | needs AND
            a BETWEEN 2 AND 1        | 11 | Swap them.
            a BETWEEN '9' AND '10'   | 11 | leave out the quotes
            a LIKE 'x' ESCAPE '!!'   | 19 | one character
            a LIKE 'x!' ESCAPE '!'   | 8  | must be followed by
            a LIKE '!x' ESCAPE '!'   | 8  | must be followed by
            a = '😀' b               | 9  | Join conditions
            """)
    void mistake(String filter, int column, String advice) {
        assertThat(refusal(filter))
                .startsWith("The filter is invalid at column " + column + ", ")
                .contains(advice);
    }

    @Test
    void theWholeMessage() {
        assertThat(refusal("a = 1\r\n  AND b == 2\r\n  AND c = 3"))
                .isEqualTo("The filter is invalid at line 2, column 9, near '== 2': '==' is not an operator. Write =.");
        assertThat(refusal("\uFEFFregion ="))
                .isEqualTo("The filter is invalid at column 9, where it ends: a value is missing. "
                        + "Write text in single quotes, a number, TRUE or FALSE.");
    }

    @Test
    void aLineBreakInQuotesIsRefused() {
        assertThat(refusal("a = 'x\nAND b = 'y'")).contains("line 1, column 5", "not closed before the line break");
    }

    @Test
    void whatCannotBeSeenIsNamed() {
        assertThat(refusal("a = \uFEFF1")).contains("column 5", "<U+FEFF>", "byte-order mark");
        assertThat(refusal("a\u00A0= 1")).contains("column 2", "<U+00A0>", "NO-BREAK SPACE");
        assertThat(refusal("a\u200B = 1")).contains("column 2", "ZERO WIDTH SPACE");
        assertThat(refusal("a = '\uD83D'")).contains("column 6", "half of a character");
    }

    static String refusal(String filter) {
        var refusal = catchThrowableOfType(InvalidSelectorException.class, () -> Selector.parse(filter));
        assertThat(refusal).as("the refusal of %s", filter).isNotNull();
        return refusal.getMessage();
    }
}
