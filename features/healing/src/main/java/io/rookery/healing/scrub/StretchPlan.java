package io.rookery.healing.scrub;

import io.netty.buffer.ByteBuf;
import io.rookery.log.DamagedRange;
import io.rookery.log.segment.SegmentStretch;
import java.util.List;

/** What is to become of one damaged stretch. */
sealed interface StretchPlan {
    /** Other replicas' batches take its place. The survey is the one that the choice rests on. */
    record Fetch(CopyChoice choice, RangeTransfer.Wanted wanted, CopySurvey survey) implements StretchPlan {
        /** Whether the choice still holds for what has arrived in the end. Its source may have compacted meanwhile. */
        boolean holdsFor(SegmentStretch stretch, CopySurvey arrived) {
            return arrived.missing().isEmpty()
                    && (!arrived.passedDamage() || (survey.passedDamage() && arrived.bytes() == survey.bytes()))
                    && switch (choice) {
                        case AS_STORED -> arrived.bytes() == survey.bytes();
                        case CLEANED ->
                            arrived.tombstonesGoneBelow()
                                    <= Math.max(stretch.baseOffset(), survey.tombstonesGoneBelow());
                        // A tombstone that had already done its work on the earlier records may go at any time.
                        case WITH_EARLIER_RECORDS ->
                            arrived.tombstonesGoneBelow()
                                    <= Math.max(survey.cleanedOffset(), survey.tombstonesGoneBelow());
                        case UNUSABLE -> false;
                    };
        }
    }

    /** These batches take its place: its own with their headers mended, or none if it stands for no record. */
    record Rewrite(ByteBuf batches) implements StretchPlan {}

    /** On an operator's word, it gets what the others have, and the rest of its offsets are given up. */
    record Skip(RangeTransfer.Wanted wanted, List<DamagedRange> approved) implements StretchPlan {
        boolean allows(DamagedRange lost) {
            return approved.stream().anyMatch(range -> range.from() <= lost.from() && lost.to() <= range.to());
        }
    }

    /** It stays as it is, since these of its offsets have no copy that can be used. */
    record Keep(List<DamagedRange> lost) implements StretchPlan {}
}
