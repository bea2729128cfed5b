package io.rookery.benchmarks.report;

import static io.rookery.benchmarks.report.Row.less;
import static io.rookery.benchmarks.report.Row.more;
import static org.assertj.core.api.Assertions.assertThat;

import io.rookery.benchmarks.cluster.Kind;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class TableTest {
    private static final List<Row> ROWS = List.of(more("rate", "Rate"), less("wait", "Wait, s"));
    private static final List<Column> COLUMNS = List.of(Column.of(Kind.ROOKERY), Column.BETTER_KAFKA, Column.RATIO);

    @Test
    void theBetterKafkaIsChosenInEachRowsOwnDirection() {
        var figures = new Figures(Map.of(
                Kind.ROOKERY, Map.of("rate", 19_500.4, "wait", 0.5),
                Kind.KAFKA_3_9, Map.of("rate", 1000.0, "wait", 10.0),
                Kind.KAFKA_4_4, Map.of("rate", 1500.0, "wait", 16.0)));

        assertThat(new Table("any", "", COLUMNS, ROWS).markdown(figures)).isEqualTo("""
                | | Rookery | The better of Kafka 3.9 and 4.4 | Ratio |
                |---|--:|--:|--:|
                | Rate | 19,500 | 1,500 | 13 |
                | Wait, s | 0.50 | 10.0 | 0.05 |
                """);
    }

    @Test
    void whatWasNotMeasuredIsADash() {
        var figures = new Figures(
                Map.of(Kind.ROOKERY, Map.of("rate", 7.0, "wait", Double.NaN), Kind.KAFKA_4_4, Map.of("wait", 2.0)));

        assertThat(new Table("any", "Load", COLUMNS, ROWS).markdown(figures))
                .startsWith("| Load | Rookery |")
                .endsWith("| Rate | 7.00 | – | – |\n| Wait, s | – | 2.00 | – |\n");
    }

    @Test
    void roundingUpAddsNoDigit() {
        assertThat(Stream.of(9.996, 99.96).map(Figures::format)).containsExactly("10.0", "100");
        assertThat(Stream.of(0.004, 1.07, 1.996, 9.96).map(Figures::formatRatio))
                .containsExactly("0.004", "1.07", "2.0", "10");
    }
}
