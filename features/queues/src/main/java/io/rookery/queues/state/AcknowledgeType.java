package io.rookery.queues.state;

import io.rookery.protocol.ApiException;
import io.rookery.protocol.ErrorCode;

/** What a member says of a record that it holds. */
public enum AcknowledgeType {
    /** The offset has no record. */
    GAP,
    ACCEPT,
    RELEASE,
    REJECT,
    RENEW;

    static AcknowledgeType of(byte code) {
        return switch (code) {
            case 0 -> GAP;
            case 1 -> ACCEPT;
            case 2 -> RELEASE;
            case 3 -> REJECT;
            case 4 -> RENEW;
            default ->
                throw new ApiException(
                        ErrorCode.INVALID_REQUEST, "There is no acknowledgement type " + code + ". Send 0 to 4.");
        };
    }
}
