package io.rookery.settings;

/** Whose clock a record's timestamp is read from. */
public enum TimestampType {
    CREATE_TIME,
    LOG_APPEND_TIME
}
