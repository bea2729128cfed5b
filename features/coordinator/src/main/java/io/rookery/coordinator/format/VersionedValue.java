package io.rookery.coordinator.format;

import io.netty.buffer.ByteBuf;
import io.rookery.protocol.MalformedMessageException;
import io.rookery.protocol.MessageReader;
import io.rookery.protocol.MessageWriter;
import io.rookery.protocol.Records;
import java.util.function.Function;

/** The frame that all values share: a version, and then the fields in that version's encoding. */
public record VersionedValue(String kind, int newest, int firstFlexible) {
    public <T> T read(ByteBuf value, Function<MessageReader, T> fields) {
        int version = MessageReader.read(value, 0, false, MessageReader::int16);
        if (version < 0 || version > newest) {
            throw new MalformedMessageException(
                    "a record of " + kind + " has version " + version + ", and only 0 to " + newest + " are known");
        }
        return MessageReader.read(value, version, version >= firstFlexible, fields);
    }

    public MessageWriter start(ByteBuf target, int version) {
        return new MessageWriter(target.writeShort(version), version, version >= firstFlexible, Records::copyTo);
    }
}
