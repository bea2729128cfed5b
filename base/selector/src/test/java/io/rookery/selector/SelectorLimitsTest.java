package io.rookery.selector;

import static io.rookery.selector.InvalidSelectorTest.refusal;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.ThreadMXBean;
import java.lang.management.ManagementFactory;
import java.util.Collections;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Each limit allows what the manual says and no more, and within them no record is expensive. */
class SelectorLimitsTest {
    private static final int MEGABYTE = 1 << 20;
    // Far above one pass on a busy machine, and far below a cost that multiplies two sizes.
    private static final long GENEROUS_CPU_NANOS = 2_000_000_000L;

    private final ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    private final FilteredRecord one = FilteredRecord.of("a=1");

    @Test
    void length() {
        assertThat(one.matches("a <> '" + "😀".repeat(8185) + "'")).isTrue();
        assertThat(refusal("a <> '" + "😀".repeat(8186) + "'")).contains("8193 characters, and may have 8192");
        assertThat(refusal("(".repeat(MEGABYTE))).contains("column 8193").hasSizeLessThan(300);
    }

    @Test
    void conditions() {
        assertThat(one.matches(repeated(100, "(a = 1)", " AND "))).isTrue();
        assertThat(refusal(repeated(101, "a = 1", " AND "))).contains("100 conditions");
        assertThat(one.matches("a IN (" + repeated(4000, "2", ",") + ",1)")).isTrue();
    }

    @Test
    void depth() {
        assertThat(one.matches("NOT (".repeat(16) + "a = 1" + ")".repeat(16))).isTrue();
        assertThat(refusal("(".repeat(8000))).contains("column 33", "32 deep");
        assertThat(refusal("NOT ".repeat(33) + "TRUE")).contains("32 deep");
    }

    @Test
    void patternsThatSearch() {
        assertThat(one.matches(repeated(16, "a LIKE '%1%'", " AND "))).isTrue();
        assertThat(refusal(repeated(17, "a LIKE '%1%'", " AND "))).contains("16 patterns");
        assertThat(one.matches(repeated(100, "a LIKE '1%%'", " AND "))).isTrue();

        String longest = "a LIKE '%" + "x".repeat(32) + "%" + "x".repeat(32) + "%'";
        assertThat(FilteredRecord.of("a=" + "x".repeat(64)).matches(longest)).isTrue();
        assertThat(FilteredRecord.of("a=" + "x".repeat(63) + "y").matches(longest))
                .isFalse();
        assertThat(refusal("a LIKE '%" + "x".repeat(65) + "%'")).contains("65 characters", "may have 64");
    }

    @Test
    void numbers() {
        String longest = "9".repeat(100);
        assertThat(FilteredRecord.of("a=" + longest).matches("a = " + longest + " AND a < 1e9999"))
                .isTrue();
        assertThat(FilteredRecord.of("a=9" + longest).truthOf("a > 0")).isEqualTo(SqlTruth.UNKNOWN);
        assertThat(refusal("a = 9" + longest)).contains("at most 100 characters");
        assertThat(refusal("a = 1e10000")).contains("at most 4 digits");
    }

    @Test
    void aLargeHeaderIsSearchedToItsEnd() {
        var record = FilteredRecord.of("a=" + "1".repeat(MEGABYTE) + "2.");
        String nearMisses = repeated(15, "a LIKE '%" + "1%".repeat(63) + "3%'", " OR ");
        String others = repeated(21, "a > 0 OR a = '1' OR a IN (1, 2) OR a LIKE '1%1'", " OR ");

        assertMatchesCheaply(record, nearMisses + " OR " + others + " OR a LIKE '%12%'");
    }

    @Test
    void aMegabyteOfHeadersIsPassedOnce() {
        var record = new FilteredRecord();
        for (int i = 0; i < MEGABYTE / 4; i++) {
            record.header("h1", null);
        }
        record.header("h99", "1".getBytes(UTF_8));

        assertMatchesCheaply(
                record, IntStream.range(0, 100).mapToObj(i -> "h" + i + " = 1").collect(joining(" OR ")));
    }

    @Test
    void whatATestAllocatesIsSmallAndDoesNotGrowWithTheRecord() {
        Selector selector = Selector.parse("region = 'eu' AND amount > 100 AND note LIKE '%x%'");
        var record = FilteredRecord.of("other=1;".repeat(50) + "region=eu;amount=101;note=x" + "y".repeat(10_000));
        int rounds = 10_000;

        long allocated = record.read(cursor -> {
            assertThat(selector.matches(cursor)).isTrue();
            long before = threads.getCurrentThreadAllocatedBytes();
            for (int i = 0; i < rounds; i++) {
                selector.matches(cursor);
            }
            return threads.getCurrentThreadAllocatedBytes() - before;
        });

        assertThat(allocated / rounds).isLessThan(256);
    }

    private void assertMatchesCheaply(FilteredRecord record, String filter) {
        Selector selector = Selector.parse(filter);
        long before = threads.getCurrentThreadCpuTime();

        assertThat(record.<Boolean>read(selector::matches)).isTrue();
        assertThat(threads.getCurrentThreadCpuTime() - before).isLessThan(GENEROUS_CPU_NANOS);
    }

    private static String repeated(int times, String part, String separator) {
        return String.join(separator, Collections.nCopies(times, part));
    }
}
