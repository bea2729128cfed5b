package io.rookery.settings;

/** A way to keep a log from growing for ever. */
public enum CleanupPolicy {
    COMPACT,
    DELETE
}
