package io.rookery.log.cleaner;

import java.util.concurrent.atomic.AtomicLong;

/** Counts the work of a broker's cleaners, also across a change of their settings. */
record CleanerCounter(AtomicLong passes, AtomicLong bytes) {
    CleanerCounter() {
        this(new AtomicLong(), new AtomicLong());
    }
}
