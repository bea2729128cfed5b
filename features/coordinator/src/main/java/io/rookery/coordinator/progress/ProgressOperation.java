package io.rookery.coordinator.progress;

import io.rookery.api.progress.ProgressKey;
import io.rookery.api.progress.ProgressOwner;
import io.rookery.protocol.message.AccessProgressRequest.Call;
import java.util.Optional;

/** What a call asks for. Any copy of a call may arrive again, however late, without doing harm. */
enum ProgressOperation {
    OPEN(0),
    WRITE(1),
    READ(2),
    LIST(3),
    REPLACE(4),
    PUT_IF_EMPTY(5),
    /** Goes to a lease's holder, and not to the store's partition. */
    CONFIRM_LEASE(6);

    private final byte code;

    ProgressOperation(int code) {
        this.code = (byte) code;
    }

    static Optional<ProgressOperation> of(Call call) {
        for (ProgressOperation operation : values()) {
            if (operation.isAskedBy(call)) {
                return Optional.of(operation);
            }
        }
        return Optional.empty();
    }

    static ProgressKey keyOf(Call call) {
        return new ProgressOwner(call.kind(), call.owner()).key(call.topicId(), call.partition());
    }

    boolean isAskedBy(Call call) {
        return call.operation() == code;
    }

    Call.Builder on(ProgressOwner owner) {
        return Call.builder().operation(code).kind(owner.kind()).owner(owner.name());
    }

    Call.Builder on(ProgressKey key) {
        return on(key.owner()).topicId(key.topicId()).partition(key.partition());
    }
}
