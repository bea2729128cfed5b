package io.rookery.backup;

import io.rookery.runtime.Clock;

/**
 * How long the save of a new topic waits. Its log takes records before the copy names it, so the pause is short. It
 * grows with the cost of a save and with the length of a run of new topics, which would otherwise keep a disk busy.
 */
final class SavePause {
    private static final long LONGEST_MILLIS = 1000;
    private static final int PAUSE_PER_SAVE_TIME = 10;
    private static final int RUN_TIME_PER_PAUSE = 4;

    private final Clock clock;
    private long lastSaveTookMillis;
    private long runStartMillis;
    private long runEndMillis;

    SavePause(Clock clock) {
        this.clock = clock;
        runEndMillis = clock.monotonicMillis() - LONGEST_MILLIS;
        runStartMillis = runEndMillis;
    }

    synchronized void onTopicGained() {
        long nowMillis = clock.monotonicMillis();
        if (nowMillis - runEndMillis >= LONGEST_MILLIS) {
            runStartMillis = nowMillis;
        }
        runEndMillis = nowMillis;
    }

    synchronized void onSaved(long tookMillis) {
        lastSaveTookMillis = tookMillis;
    }

    synchronized long millis() {
        long ofRun = (runEndMillis - runStartMillis) / RUN_TIME_PER_PAUSE;
        return Math.min(LONGEST_MILLIS, Math.max(PAUSE_PER_SAVE_TIME * lastSaveTookMillis, ofRun));
    }
}
