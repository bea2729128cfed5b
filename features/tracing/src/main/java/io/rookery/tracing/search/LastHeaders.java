package io.rookery.tracing.search;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.netty.buffer.ByteBuf;
import io.rookery.protocol.records.RecordCursor;
import io.rookery.protocol.records.RecordHeader;
import java.util.HashMap;
import java.util.Map;

/** A copy of a copy has the headers of each source in turn, so only the last of a name tell where it came from. */
public final class LastHeaders {
    private LastHeaders() {}

    /** By name, as text. */
    public static Map<String, String> of(RecordCursor record) {
        Map<String, String> last = new HashMap<>();
        for (RecordHeader header : RecordHeader.allOf(record)) {
            ByteBuf value = header.value();
            last.put(header.name().toString(UTF_8), value == null ? "" : value.toString(UTF_8));
        }
        return last;
    }
}
