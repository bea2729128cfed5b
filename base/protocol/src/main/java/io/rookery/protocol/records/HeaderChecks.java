package io.rookery.protocol.records;

import io.netty.buffer.ByteBuf;
import io.rookery.protocol.ApiException;
import io.rookery.protocol.ErrorCode;

/** What can be told of a client's batch without reading its records. */
final class HeaderChecks {
    private HeaderChecks() {}

    /** The one batch that the bytes must be. */
    static RecordBatch check(ByteBuf records, BatchRules rules) {
        checkSize(records.readableBytes(), rules, "is");
        RecordBatch batch = onlyBatch(records);
        if (!batch.hasValidChecksum()) {
            throw new ApiException(ErrorCode.CORRUPT_MESSAGE, "The batch's checksum does not match its bytes.");
        }
        if (batch.baseOffset() != 0) {
            throw invalid("A producer's batch must start at offset 0, not %d.".formatted(batch.baseOffset()));
        }
        if (batch.count() <= 0 || batch.lastOffsetDelta() != batch.count() - 1) {
            throw invalid("The batch counts %d records, but its last offset delta is %d."
                    .formatted(batch.count(), batch.lastOffsetDelta()));
        }
        if (batch.isControl()) {
            throw invalid("Only a broker may write a control batch.");
        }
        if (batch.hasProducer() && batch.baseSequence() < 0) {
            throw invalid("The batch has producer id %d, but no sequence number.".formatted(batch.producerId()));
        }
        if (rules.appendTime() && batch.hasAppendTime()) {
            throw new ApiException(ErrorCode.INVALID_TIMESTAMP, "Only a broker may mark a batch as LogAppendTime.");
        }
        return batch;
    }

    static void checkSize(int size, BatchRules rules, String verb) {
        if (size > rules.maxBatchBytes()) {
            throw new ApiException(
                    ErrorCode.MESSAGE_TOO_LARGE,
                    "The batch %s %d bytes, over the limit of %d. Send less, or raise the topic's max.message.bytes."
                            .formatted(verb, size, rules.maxBatchBytes()));
        }
    }

    private static RecordBatch onlyBatch(ByteBuf records) {
        int available = records.readableBytes();
        if (available <= RecordBatch.MAGIC_AT) {
            throw invalid("A partition's records must be one batch, but %d bytes hold none.".formatted(available));
        }
        RecordBatch batch = RecordBatch.first(records);
        if (batch.magic() != RecordBatch.MAGIC) {
            boolean older = batch.magic() == 0 || batch.magic() == 1;
            throw new ApiException(
                    older ? ErrorCode.INVALID_RECORD : ErrorCode.CORRUPT_MESSAGE,
                    "The batch has record format %d, but this request must carry format 2.".formatted(batch.magic()));
        }
        if (batch.sizeInBytes() < RecordBatch.HEADER_BYTES) {
            throw new ApiException(
                    ErrorCode.CORRUPT_MESSAGE,
                    "The batch claims %d bytes, which is less than its header.".formatted(batch.sizeInBytes()));
        }
        if (batch.sizeInBytes() != available) {
            throw invalid("A partition's records must be exactly one batch, but that has %d bytes and %d were sent."
                    .formatted(batch.sizeInBytes(), available));
        }
        return batch;
    }

    private static ApiException invalid(String message) {
        return new ApiException(ErrorCode.INVALID_RECORD, message);
    }
}
