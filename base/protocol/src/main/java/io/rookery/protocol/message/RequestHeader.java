package io.rookery.protocol.message;

import io.netty.buffer.ByteBuf;
import io.rookery.protocol.MalformedMessageException;
import io.rookery.protocol.MessageReader;
import io.rookery.protocol.MessageWriter;
import io.rookery.protocol.Records;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** What precedes a request. It knows the layout of the whole exchange, apart from each frame's size prefix. */
public record RequestHeader(
        Api api, int version, int correlationId, @Nullable String clientId) {
    private static final int MAX_ELEMENTS = 200_000;
    private static final int MAX_ELEMENTS_FROM_CONTROLLER = 1_000_000;
    private static final int MAX_COPIED_BYTES = 16 << 20;
    private static final int MAX_COPIED_BYTES_FROM_CONTROLLER = 48 << 20;

    /** The version may be one that the API does not have: see {@link Api#has}. */
    public static RequestHeader read(ByteBuf frame) {
        // The client id keeps its old encoding in flexible versions, so that any broker can read it.
        return MessageReader.read(frame, 0, false, in -> {
            short key = in.int16();
            Api api = Api.of(key).orElseThrow(() -> new MalformedMessageException("API key " + key + " is not served"));
            int version = in.int16();
            return new RequestHeader(api, version, in.int32(), hasClientId(api, version) ? in.nullableString() : null);
        });
    }

    /** Reads on from where {@link #read} stopped. Bytes left over are ignored, since some clients send them. */
    public Request<?> readRequest(ByteBuf frame) {
        if (!api.has(version)) {
            throw new MalformedMessageException(api + " has no version " + version);
        }
        return MessageReader.read(frame, version, api.isFlexible(version), in -> {
            in.skipTaggedFields();
            in.limitListElements(describesCluster(api) ? MAX_ELEMENTS_FROM_CONTROLLER : MAX_ELEMENTS);
            in.limitCopiedBytes(describesCluster(api) ? MAX_COPIED_BYTES_FROM_CONTROLLER : MAX_COPIED_BYTES);
            return api.readRequest(in);
        });
    }

    /** Writes a request, or the response to one, with its header. */
    public void write(Message message, ByteBuf frame, BiConsumer<Records, ByteBuf> recordsSink) {
        if (message instanceof Request<?> request) {
            writeRequest(request, frame, recordsSink);
        } else {
            writeResponse((Response) message, frame, recordsSink);
        }
    }

    public void writeRequest(Request<?> request, ByteBuf frame, BiConsumer<Records, ByteBuf> recordsSink) {
        frame.writeShort(api.key()).writeShort(version).writeInt(correlationId);
        if (hasClientId(api, version)) {
            new MessageWriter(frame, 0, false, recordsSink).nullableString(clientId);
        }
        var out = new MessageWriter(frame, version, api.isFlexible(version), recordsSink);
        out.taggedFieldCount(0);
        request.write(out);
    }

    public void writeResponse(Response response, ByteBuf frame, BiConsumer<Records, ByteBuf> recordsSink) {
        var out = new MessageWriter(frame, version, api.isFlexible(version), recordsSink);
        out.int32(correlationId);
        if (responseHeaderHasTags()) {
            out.taggedFieldCount(0);
        }
        response.write(out);
    }

    public <R extends Response> R readResponse(Request<R> request, ByteBuf frame) {
        return MessageReader.read(frame, version, api.isFlexible(version), in -> {
            int answered = in.int32();
            if (answered != correlationId) {
                throw new MalformedMessageException(
                        "the answer to request " + correlationId + " names request " + answered);
            }
            if (responseHeaderHasTags()) {
                in.skipTaggedFields();
            }
            return request.readResponse(in);
        });
    }

    // A client reads the ApiVersions answer before it knows what the broker speaks.
    private boolean responseHeaderHasTags() {
        return api != Api.API_VERSIONS;
    }

    private static boolean describesCluster(Api api) {
        return api == Api.UPDATE_METADATA || api == Api.LEADER_AND_ISR || api == Api.STOP_REPLICA;
    }

    private static boolean hasClientId(Api api, int version) {
        return api != Api.CONTROLLED_SHUTDOWN || version > 0;
    }
}
