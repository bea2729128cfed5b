package io.rookery.coordinator.transaction;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.rookery.coordinator.shard.Replayer;
import io.rookery.protocol.records.Marker;
import io.rookery.protocol.records.RecordBatch;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Finds each id's last record. Only those are decoded, since a busy producer leaves a great many before it. */
final class TransactionReplay implements Replayer<Map<String, TransactionState>> {
    private final Map<String, byte[]> latest = new LinkedHashMap<>();

    @Override
    public void add(RecordBatch batch, ByteBuf key, @Nullable ByteBuf value) {
        TransactionRecord.readKey(key).ifPresent(id -> {
            if (value == null) {
                latest.remove(id);
            } else {
                latest.put(id, ByteBufUtil.getBytes(value));
            }
        });
    }

    @Override
    public void add(Marker marker) {
        // No transaction writes to this topic, so a marker here ends nothing.
    }

    @Override
    public Map<String, TransactionState> result() {
        Map<String, TransactionState> states = new LinkedHashMap<>();
        latest.forEach((id, value) -> states.put(id, TransactionRecord.readValue(Unpooled.wrappedBuffer(value))));
        return states;
    }
}
