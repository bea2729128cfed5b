package io.rookery.coordinator.store;

import io.rookery.coordinator.format.CommittedOffset;
import io.rookery.coordinator.format.RecordKey;

/** A group's first commit in a partition, or one that went back, as a load finds it. No later offset shows either. */
public record ReplayedMove(RecordKey.Offset key, long from, CommittedOffset to) {}
