package io.rookery.protocol.records;

import java.util.Optional;

/** What a feature asks of each record that is appended to a topic. It is pure, and any thread may call it. */
public interface RecordCheck {
    /** Why the record is refused, as a sentence about "it". The producer gets INVALID_RECORD for the whole batch. */
    Optional<String> fault(RecordCursor record, long nowMillis);

    /** Whether the record's batch must be stored with its {@link RecordBatch#takeTime}. That costs encoding it again. */
    boolean needsTakeTime(RecordCursor record);
}
