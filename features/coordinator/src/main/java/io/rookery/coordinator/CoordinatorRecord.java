package io.rookery.coordinator;

import io.netty.buffer.ByteBuf;
import io.rookery.protocol.MessageWriter;

/** One record of a coordinator's topic. */
public interface CoordinatorRecord {
    void writeKey(MessageWriter out);

    /** Writes nothing if the record deletes its key. */
    void writeValue(ByteBuf target);
}
