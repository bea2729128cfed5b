package io.rookery.benchmarks.report;

import static io.rookery.benchmarks.report.Row.less;
import static org.assertj.core.api.Assertions.assertThat;

import io.rookery.benchmarks.cluster.Kind;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

class PlotTest {
    @Test
    void barsAreInProportionToThePanelsLargestAndNeverVanish() {
        var figures = new Figures(Map.of(
                Kind.ROOKERY,
                Map.of("wait", 0.01),
                Kind.KAFKA_3_9,
                Map.of("wait", 20.0),
                Kind.KAFKA_4_4,
                Map.of("wait", 8.0)));
        Row row = less("wait", "Wait, s");

        String svg = Plot.svg(List.of(row, row, row), figures);

        assertThat(Pattern.compile("width=\"(\\d+)\" height=\"16\"")
                        .matcher(svg)
                        .results()
                        .map(bar -> bar.group(1)))
                .hasSize(9)
                .startsWith("1", "215", "86");
        assertThat(svg)
                .contains(
                        "viewBox=\"0 0 720 224\"",
                        "translate(376 24)",
                        "translate(16 130)",
                        "(less is better)",
                        ">20.0<");
    }
}
