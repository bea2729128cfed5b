package io.rookery.routing.delivery;

import io.rookery.protocol.ApiException;
import io.rookery.protocol.TopicPartition;

/** The target refuses one record, and will go on doing so until somebody changes something. */
final class RefusedCopyException extends ApiException {
    private static final long serialVersionUID = 1;

    RefusedCopyException(TopicPartition target, long sourceOffset, ApiException refusal) {
        super(
                refusal.code(),
                "%s refuses the record at offset %d with %s: %s The route goes on once the target takes the record, the route has another target, or the record is deleted."
                        .formatted(target, sourceOffset, refusal.code(), refusal.getMessage()));
    }
}
