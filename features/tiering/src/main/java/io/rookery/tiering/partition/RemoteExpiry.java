package io.rookery.tiering.partition;

import io.rookery.log.LogConfig;
import io.rookery.tiering.layout.ManifestNode;

/** Is shown a manifest's entries from the oldest on, and finds how far retention lets the start offset rise. */
final class RemoteExpiry {
    private final LogConfig.Retention limits;
    private final long heldOffset;
    private final long nowMillis;
    private long bytesLeft;
    private long startOffset;

    /** The bytes are those of all the entries, and of the local segments after them. */
    RemoteExpiry(LogConfig.Retention limits, long startOffset, long heldOffset, long bytes, long nowMillis) {
        this.limits = limits;
        this.startOffset = startOffset;
        this.heldOffset = heldOffset;
        this.bytesLeft = bytes;
        this.nowMillis = nowMillis;
    }

    /** False if all of the entry goes. The search must end with the first segment that stays. */
    boolean keepsAnyOf(ManifestNode node) {
        boolean isExpired = (limits.bytes() >= 0 && bytesLeft - node.bytes() >= limits.bytes())
                || (limits.millis() >= 0 && nowMillis - node.ageTimestamp() > limits.millis());
        if (node.endOffset() > startOffset && (node.endOffset() > heldOffset || !isExpired)) {
            return true;
        }
        bytesLeft -= node.bytes();
        startOffset = Math.max(startOffset, node.endOffset());
        return false;
    }

    long startOffset() {
        return startOffset;
    }
}
