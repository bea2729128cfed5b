package io.rookery.log;

import java.util.concurrent.atomic.AtomicLong;

/** Counts the work of a broker's cleaners, also across a change of their settings. */
record CleanerTally(AtomicLong passes, AtomicLong bytes) {
    CleanerTally() {
        this(new AtomicLong(), new AtomicLong());
    }
}
