package io.rookery.protocol.records;

import java.nio.ByteBuffer;

/**
 * Is told where a record's key and headers lie, so that reading them allocates nothing. The buffer is the same in all
 * calls for a record, is valid until {@link RecordCursor#next}, and may only be read by index. A null has the length -1.
 */
public interface KeyAndHeaderVisitor {
    void key(ByteBuffer bytes, int at, int length);

    void header(ByteBuffer bytes, int nameAt, int nameLength, int valueAt, int valueLength);
}
