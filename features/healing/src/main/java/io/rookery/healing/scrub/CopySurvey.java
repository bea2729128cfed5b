package io.rookery.healing.scrub;

import io.rookery.log.DamagedRange;
import java.util.List;
import java.util.Set;

/**
 * What other replicas have given for a range of offsets.
 *
 * @param missing the offsets of which none had a copy
 * @param hasGaps whether some offsets had no batch, or an empty one
 * @param thinned whether some batch had fewer records than offsets
 * @param markers the producers of which it has a marker
 * @param cleanedOffset the lowest that a source has named
 * @param tombstonesGoneBelow the highest that a source has named
 * @param passedDamage whether a source's own damage has kept it from removing all that it was asked to
 */
record CopySurvey(
        long bytes,
        List<DamagedRange> missing,
        boolean hasGaps,
        boolean thinned,
        Set<Long> markers,
        Set<Integer> sources,
        long cleanedOffset,
        long tombstonesGoneBelow,
        boolean passedDamage) {}
