package io.rookery.coordinator.format;

import io.netty.buffer.ByteBuf;

/** What a record says. Each kind writes its version first. */
public interface RecordValue {
    /** Stands for a time that a record does not have. */
    long NO_TIME = -1;

    void write(ByteBuf target);
}
