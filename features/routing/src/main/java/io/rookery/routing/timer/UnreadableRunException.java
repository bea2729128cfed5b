package io.rookery.routing.timer;

import java.io.IOException;

/** A run's file is missing or damaged. */
final class UnreadableRunException extends IOException {
    private static final long serialVersionUID = 1;

    private final long endOffset;

    UnreadableRunException(TimerRun run, IOException cause) {
        super(cause.toString(), cause);
        endOffset = run.endOffset();
    }

    long endOffset() {
        return endOffset;
    }
}
