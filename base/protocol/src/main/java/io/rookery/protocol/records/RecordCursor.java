package io.rookery.protocol.records;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.rookery.protocol.ApiException;
import io.rookery.protocol.ErrorCode;
import java.nio.ByteBuffer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Walks the records of one batch, in any format. A damaged record is an {@link ApiException}. */
public final class RecordCursor implements AutoCloseable {
    private static final int NULL_LENGTH = -1;
    // A compressed record is inflated into the heap to be read, where it can take three times its size.
    static final long MAX_KEPT_BYTES = Math.max(16 << 20, Runtime.getRuntime().maxMemory() / 16);

    private final RecordBatch batch;
    private final RecordInput input;
    private final boolean keepsContent;
    private final long baseTimestamp;
    private int left;

    private long createTime;
    private int offsetDelta;
    private long contentAt;
    private long keyAt;
    private int keyLength;
    private long valueAt;
    private int valueLength;
    private int recordLength;
    private long recordEnd;
    private boolean hasOddNull;

    private RecordCursor(RecordBatch wholeBatch, long maxInflatedBytes, boolean keepsContent) {
        batch = wholeBatch.isOld() ? UpConverter.ofStored(wholeBatch, -1) : wholeBatch;
        this.keepsContent = keepsContent;
        baseTimestamp = batch.baseTimestamp();
        left = batch.count();
        input = new RecordInput(batch, maxInflatedBytes);
    }

    /** The whole batch must be in its buffer, and stay there until the close. */
    public static RecordCursor open(RecordBatch wholeBatch) {
        return new RecordCursor(wholeBatch, Long.MAX_VALUE, true);
    }

    static RecordCursor open(RecordBatch wholeBatch, long maxInflatedBytes) {
        return new RecordCursor(wholeBatch, maxInflatedBytes, true);
    }

    /** A cursor without keys and values, whose memory does not grow with the size of a record. */
    public static RecordCursor skimming(RecordBatch wholeBatch, long maxInflatedBytes) {
        return new RecordCursor(wholeBatch, maxInflatedBytes, false);
    }

    /** Moves to the next record; false if there is none. */
    public boolean next() {
        if (keepsContent) {
            input.keepFromHere();
        }
        if (left <= 0) {
            if (input.hasMore()) {
                throw RecordInput.damaged("bytes follow the " + batch.count() + " records that the header counts");
            }
            return false;
        }
        left--;
        readRecord();
        return true;
    }

    /** The batch that it walks. A message of format 0 or 1 shows as a batch of format 2. */
    public RecordBatch batch() {
        return batch;
    }

    public long offset() {
        return batch.baseOffset() + offsetDelta;
    }

    /** As a consumer sees it: the batch's, if the broker stamped that. */
    public long timestamp() {
        return batch.hasAppendTime() ? batch.maxTimestamp() : createTime;
    }

    /** Shows the key, and then the headers in their order, and allocates nothing. Not for a skimming cursor. */
    public void visit(KeyAndHeaderVisitor visitor) {
        if (!keepsContent) {
            throw new IllegalStateException("A skimming cursor keeps no keys or headers");
        }
        input.moveTo(contentAt);
        try {
            int keyBytes = skipNullable();
            visitor.key(input.window(), input.indexOfLast(keyBytes), keyBytes);
            skipNullable();
            for (int headers = input.varint(); headers > 0; headers--) {
                int nameBytes = skipNullable();
                int nameAt = input.indexOfLast(nameBytes);
                int valueBytes = skipNullable();
                visitor.header(input.window(), nameAt, nameBytes, input.indexOfLast(valueBytes), valueBytes);
            }
        } finally {
            input.moveTo(recordEnd);
        }
    }

    /** The same for the headers alone, as views that are valid until {@link #next}. */
    public void forEachHeader(Consumer<RecordHeader> visitor) {
        visit(new KeyAndHeaderVisitor() {
            @Override
            public void key(ByteBuffer bytes, int at, int length) {}

            @Override
            public void header(ByteBuffer bytes, int nameAt, int nameLength, int valueAt, int valueLength) {
                visitor.accept(new RecordHeader(
                        Unpooled.wrappedBuffer(bytes.slice(nameAt, nameLength)),
                        valueLength < 0 ? null : Unpooled.wrappedBuffer(bytes.slice(valueAt, valueLength))));
            }
        });
    }

    /** Of the whole record, once it is decompressed. */
    public int sizeInBytes() {
        return recordLength;
    }

    /** Valid until {@link #next}, and not to be released. */
    public @Nullable ByteBuf key() {
        return hasKey() ? input.view(keyAt, keyLength) : null;
    }

    /** Valid until {@link #next}, and not to be released. */
    public @Nullable ByteBuf value() {
        return valueLength == NULL_LENGTH ? null : input.view(valueAt, valueLength);
    }

    @Override
    public void close() {
        input.close();
    }

    long createTime() {
        return createTime;
    }

    int offsetDelta() {
        return offsetDelta;
    }

    boolean hasKey() {
        return keyLength != NULL_LENGTH;
    }

    /** Refuses a record whose key and value could not be read, as compaction must. */
    void requireKeepable() {
        if (recordLength > MAX_KEPT_BYTES && batch.codec() != Codec.NONE) {
            throw new ApiException(
                    ErrorCode.MESSAGE_TOO_LARGE,
                    "A record has %d bytes once decompressed, and at most %d can be compacted or have their headers read. Send smaller records, or raise the broker's heap."
                            .formatted(recordLength, MAX_KEPT_BYTES));
        }
    }

    /** Whether only some clients could read what has been passed so far. */
    boolean isIrregular() {
        return hasOddNull || input.isIrregular();
    }

    /** The key, the value and the headers, encoded. */
    ByteBuf content() {
        ByteBuf content = input.view(contentAt, (int) (recordEnd - contentAt));
        return hasOddNull ? RecordEncoding.withPlainNulls(content) : content;
    }

    private void readRecord() {
        int length = input.varint();
        recordLength = length;
        if (keepsContent) {
            requireKeepable();
        }
        recordEnd = input.position() + length;
        input.skip(1); // The attributes, of which none is defined.
        createTime = baseTimestamp + input.varlong();
        offsetDelta = input.varint();
        contentAt = input.position();
        keyLength = skipNullable();
        keyAt = input.position() - keyLength;
        valueLength = skipNullable();
        valueAt = input.position() - valueLength;
        for (int headers = length(0); headers > 0; headers--) {
            input.skip(length(0));
            skipNullable();
        }
        if (input.position() != recordEnd) {
            throw RecordInput.damaged("a record's fields do not fill its " + length + " bytes");
        }
    }

    // Kafka takes any negative length for null.
    private int skipNullable() {
        int length = length(Integer.MIN_VALUE);
        if (length >= 0) {
            input.skip(length);
            return length;
        }
        hasOddNull |= length != NULL_LENGTH;
        return NULL_LENGTH;
    }

    private int length(int min) {
        int length = input.varint();
        if (length < min || length > recordEnd - input.position()) {
            throw RecordInput.damaged("a length of " + length + " does not fit its record");
        }
        return length;
    }
}
