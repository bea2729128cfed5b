package io.rookery.log;

/** Where a batch is in the log. For a duplicate, these are the values of its first append. */
public record Appended(long baseOffset, long lastOffset, long maxTimestamp, boolean duplicate) {}
