package io.rookery.healing.scrub;

import static org.assertj.core.api.Assertions.assertThat;

import io.rookery.log.repair.CompactionTraces;
import io.rookery.log.segment.SegmentStretch;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Offsets 100 to 109 are lost, which took 500 bytes. */
class CopyChoiceTest {
    private static final SegmentStretch LOST = new SegmentStretch(0, 500, 100, 110, false);

    @ParameterizedTest(name = "{0}")
    @CsvSource({
        "cleaned alike,                           500, true,  200, 200, 200, false, AS_STORED",
        "cleaned less far,                        900, false, 0,   0,   200, false, CLEANED",
        "cleaned further with all its tombstones, 300, true,  200, 100, 0,   true,  CLEANED",
        "tombstones gone that were applied here,  300, true,  300, 300, 200, false, CLEANED",
        "tombstones gone that are needed here,    300, true,  200, 101, 100, false, WITH_EARLIER_RECORDS",
        "a marker gone that is needed here,       300, true,  300, 300, 200, true,  WITH_EARLIER_RECORDS",
        "gaps copied from a leader,               300, true,  0,   0,   0,   false, WITH_EARLIER_RECORDS"
    })
    void compactedCopy(
            String name,
            int bytes,
            boolean gaps,
            long cleaned,
            long goneBelow,
            long ownCleaned,
            boolean open,
            CopyChoice expected) {
        var copy = new CopySurvey(bytes, List.of(), gaps, false, Set.of(), Set.of(2), cleaned, goneBelow, false);
        var own = new CompactionTraces(ownCleaned, ownCleaned, open ? Set.of(7L) : Set.of());

        assertThat(CopyChoice.of(LOST, copy, () -> Optional.of(own))).isEqualTo(expected);
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource({
        "the same size,                         500, 0,   200, true",
        "a record more,                         520, 0,   200, false",
        "its source may have removed others,    500, 300, 200, false",
        "it was cleaned further than this log,  500, 0,   300, false"
    })
    void copyThatWasCleanedPastDamage(String name, int bytes, long cleaned, long ownTouched, boolean expected) {
        var copy = new CopySurvey(bytes, List.of(), true, false, Set.of(), Set.of(2), cleaned, 0, true);

        assertThat(CopyChoice.isWhatWasLost(LOST, copy, new CompactionTraces(200, ownTouched, Set.of())))
                .isEqualTo(expected);
    }

    @Test
    void compactedPiecesOfSeveralSourcesAreNotMixed() {
        var copy = new CopySurvey(300, List.of(), true, false, Set.of(), Set.of(2, 3), 200, 0, false);

        assertThat(CopyChoice.of(LOST, copy, () -> Optional.of(new CompactionTraces(200, 200, Set.of()))))
                .isEqualTo(CopyChoice.UNUSABLE);
    }

    @Test
    void aLostEndIsNotTheSameAsARangeThatCompactionHasEmptied() {
        var lostEnd = new SegmentStretch(500, 500, 100, 110, false);
        var copy = new CopySurvey(0, List.of(), true, false, Set.of(), Set.of(2), 200, 200, false);

        assertThat(CopyChoice.of(lostEnd, copy, () -> Optional.of(new CompactionTraces(0, 0, Set.of()))))
                .isEqualTo(CopyChoice.WITH_EARLIER_RECORDS);
    }

    @Test
    void withoutCompactionAGapIsNoCopy() {
        var copy = new CopySurvey(300, List.of(), true, false, Set.of(), Set.of(2), 0, 0, false);

        assertThat(CopyChoice.of(LOST, copy, Optional::empty)).isEqualTo(CopyChoice.UNUSABLE);
    }
}
