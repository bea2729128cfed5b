package io.rookery.log.repair;

import io.rookery.log.segment.SegmentStretch;
import io.rookery.log.segment.SegmentView;
import java.util.List;

/** All that a check of one segment has found damaged, in order. It may be nothing, if only an index is wrong. */
public record SegmentDamage(SegmentView view, List<SegmentStretch> stretches) {}
