package io.rookery.benchmarks.report;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import org.junit.jupiter.api.Test;

class MarkersTest {
    @Test
    void onlyTheNamedPartIsReplaced() {
        String first = "<!-- compare: a-b -->\nkept\n<!-- end -->\nprose\n";

        assertThat(Markers.replace(first + "<!-- compare: a -->\nold\n<!-- end -->\nmore\n", "a", "$1 new\n"))
                .isEqualTo(first + "<!-- compare: a -->\n\n$1 new\n\n<!-- end -->\nmore\n");
    }

    @Test
    void aMissingMarkerCostsNoProse() {
        for (String page : List.of(
                "prose", "<!-- compare: a -->", "<!-- compare: a -->\nprose\n<!-- compare: b -->\n<!-- end -->")) {
            assertThatThrownBy(() -> Markers.replace(page, "a", "new\n")).hasMessageContaining("<!-- compare: a -->");
        }
    }
}
