package io.rookery.runtime;

import java.io.IOException;
import java.io.SyncFailedException;
import java.util.Optional;
import java.util.stream.Stream;

/** The failures of a {@link Disk} that pass, and say nothing against the device. */
public enum Shortage {
    SPACE("No space left on device"),
    QUOTA("Disk quota exceeded"),
    DESCRIPTORS("Too many open files");

    private final String reason;

    Shortage(String reason) {
        this.reason = reason;
    }

    /** The system's own words, which are all that Java passes on of the error's number. */
    public String reason() {
        return reason;
    }

    /** A failed sync is never one: what it could not write may be gone from the page cache. */
    public static Optional<Shortage> behind(IOException failure) {
        String message = failure instanceof SyncFailedException ? "" : String.valueOf(failure.getMessage());
        return Stream.of(values()).filter(kind -> message.contains(kind.reason)).findFirst();
    }
}
