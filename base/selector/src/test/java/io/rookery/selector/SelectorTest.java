package io.rookery.selector;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import io.rookery.protocol.records.RecordBatch;
import io.rookery.protocol.records.RecordCursor;
import io.rookery.protocol.records.TestBatches;
import java.nio.charset.StandardCharsets;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What filters mean, by example. */
class SelectorTest {
    @ParameterizedTest(name = "{0} on {1} is {2}")
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            region = 'eu' AND amount > 100      | region=eu;amount=101   | TRUE
            region = 'eu' AND amount > 100      | region=eu;amount=20    | FALSE
            region = 'eu' AND amount > 100      | region=us;amount=500   | FALSE
            region IN ('eu', 'uk') AND amount > 100 AND NOT KEY() LIKE 'test-%' | region=uk;amount=101;#=a | TRUE
            # Missing headers, null values and repeats
            a = 'x'                             | ``                     | UNKNOWN
            a <> 'x'                            | b=y                    | UNKNOWN
            a NOT IN ('x')                      | a                      | UNKNOWN
            a NOT LIKE '%'                      | ``                     | UNKNOWN
            a NOT BETWEEN 1 AND 2               | ``                     | UNKNOWN
            a = 1 AND b = 1                     | b=1                    | UNKNOWN
            a = 1 AND b = 1                     | b=2                    | FALSE
            a = 1 OR b = 1                      | b=1                    | TRUE
            a = 1 OR b = 1                      | b=2                    | UNKNOWN
            a <> 'x' OR a IS NULL               | ``                     | TRUE
            a IS NULL                           | a                      | TRUE
            a IS NOT NULL AND a = ''            | a=                     | TRUE
            a = 2                               | a=1;b=3;a=2            | TRUE
            a IS NULL                           | a=1;a                  | TRUE
            # Precedence, and keywords
            TRUE OR TRUE AND FALSE              | ``                     | TRUE
            (TRUE OR TRUE) AND FALSE            | ``                     | FALSE
            NOT FALSE AND FALSE                 | ``                     | FALSE
            a between 1 and 2 And not a iS nUll | a=2                    | TRUE
            a=1 or(b<>'x'and"c">=-1)            | b=y;c=-1               | TRUE
            # Numbers
            a = 9007199254740993                | a=9007199254740992     | FALSE
            a > 9223372036854775807             | a=9223372036854775808  | TRUE
            a > 0.1                             | a=0.10000000000000000001 | TRUE
            a = 10000000                        | a=1.0E7                | TRUE
            a = 0                               | a=-0.00e9              | TRUE
            a = 10                              | a=+010.                | TRUE
            a < -.5                             | a=-1                   | TRUE
            100 < a                             | a=101                  | TRUE
            100 >= a                            | a=101                  | FALSE
            a IN (3, 1e0, 2)                    | a=1.00                 | TRUE
            a BETWEEN 1 AND 1                   | a=1                    | TRUE
            a <> 1                              | a=one                  | UNKNOWN
            a <> 1                              | a=                     | UNKNOWN
            a = 1                               | a= 1                   | UNKNOWN
            a > 1                               | a=Infinity             | UNKNOWN
            a > 1                               | a=1e99999999999        | UNKNOWN
            a IS NULL                           | a=one                  | FALSE
            # Text and booleans
            a = 'EU'                            | a=eu                   | FALSE
            a = '1'                             | a=1.0                  | FALSE
            a > '100'                           | a=20                   | TRUE
            a > 'z'                             | a=é                    | TRUE
            a = 'it''s “so”'                    | a=it's “so”            | TRUE
            a = 'AND'                           | a=AND                  | TRUE
            a BETWEEN '2025-01' AND '2025-04'   | a=2025-03-31           | TRUE
            a = TRUE                            | a=True                 | TRUE
            false <> a                          | a=FALSE                | FALSE
            a = FALSE                           | a=0                    | UNKNOWN
            # Patterns
            a LIKE 'order.%'                    | a=order.paid           | TRUE
            a LIKE 'order.%'                    | a=orders               | FALSE
            a LIKE 'ab%ba'                      | a=aba                  | FALSE
            a LIKE '%b_d%f%'                    | a=abbcdefg             | TRUE
            a LIKE '_é_'                        | a=😀é€                 | TRUE
            a LIKE '%!%' ESCAPE '!'             | a=5%                   | TRUE
            a LIKE '!_!!' ESCAPE '!'            | a=x!                   | FALSE
            a LIKE '%%' ESCAPE '%'              | a=x                    | FALSE
            a LIKE 'C:\\%'                      | a=C:\\temp             | TRUE
            # Names
            trace-id = 1 AND app.version = 2    | trace-id=1;app.version=2 | TRUE
            größe = 1 AND $a_1 = 2              | größe=1;$a_1=2         | TRUE
            not-before = 1 AND in.stock = 2     | not-before=1;in.stock=2 | TRUE
            ın = 1                              | ın=1                   | TRUE
            Region = 'eu'                       | region=eu              | UNKNOWN
            "in" = 1 AND "a ""b"":c" = 2        | in=1;a "b":c=2         | TRUE
            "" = 1                              | =1                     | TRUE
            key() = 'k' AND "key" = 'h'         | #=k;key=h              | TRUE
            KEY() IS NULL                       | key=h;KEY()=h          | TRUE
            "KEY()" IS NULL AND KEY() > 6       | #=7                    | TRUE
            """)
    void meaning(String filter, String record, SqlTruth expected) {
        assertThat(FilteredRecord.of(record).truthOf(filter)).isEqualTo(expected);
    }

    @Test
    void aFilterFromAFileMayHaveAByteOrderMarkAndLines() {
        assertThat(FilteredRecord.of("a=1;b=2").matches("\uFEFFa = 1\r\n\tAND b = 2\n"))
                .isTrue();
    }

    @Test
    void bytesThatAreNotUtf8EqualNoText() {
        var record = new FilteredRecord().header("city", "Köln".getBytes(StandardCharsets.ISO_8859_1));

        assertThat(record.truthOf("city IN ('Köln', 'K\uFFFDln', 'K?ln')")).isEqualTo(SqlTruth.FALSE);
        assertThat(record.truthOf("city LIKE '%\uFFFD%'")).isEqualTo(SqlTruth.FALSE);
        assertThat(record.truthOf("city LIKE 'K_ln'")).isEqualTo(SqlTruth.TRUE);
    }

    @Test
    void theCursorGoesOnAfterATest() {
        Selector selector = Selector.parse("KEY() = 'b'");
        try (var cursor = RecordCursor.open(RecordBatch.first(TestBatches.keyed(0, "a=1", "b=2", "c")))) {
            for (int offset = 0; offset < 3; offset++) {
                assertThat(cursor.next()).isTrue();
                assertThat(selector.matches(cursor)).isEqualTo(offset == 1);
            }
            assertThat(cursor.next()).isFalse();
        }
    }

    @Test
    void aCursorThatKeepsNoHeadersIsNotTakenForARecordWithoutAny() {
        try (var cursor = RecordCursor.skimming(RecordBatch.first(TestBatches.of("a")), 100)) {
            cursor.next();
            assertThatIllegalStateException()
                    .isThrownBy(() -> Selector.parse("a IS NULL").matches(cursor));
        }
    }

    @Test
    void threadsShareASelector() {
        Selector selector = Selector.parse("n >= 5000 AND n LIKE '%7%'");

        assertThat(IntStream.range(0, 10_000)
                        .parallel()
                        .filter(n -> FilteredRecord.of("n=" + n).read(selector::matches))
                        .toArray())
                .isEqualTo(IntStream.range(5000, 10_000)
                        .filter(n -> Integer.toString(n).contains("7"))
                        .toArray());
    }

    @Test
    void selectorsOfTheSameTextAreEqual() {
        assertThat(Selector.parse("a = 1"))
                .isEqualTo(Selector.parse("a = 1"))
                .hasSameHashCodeAs(Selector.parse("a = 1"))
                .isNotEqualTo(Selector.parse("a = 2"))
                .hasToString("a = 1");
    }
}
