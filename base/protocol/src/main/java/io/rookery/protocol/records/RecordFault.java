package io.rookery.protocol.records;

/** Why one record of a batch is refused; the index counts from the batch's first record. */
public record RecordFault(int index, String message) {}
