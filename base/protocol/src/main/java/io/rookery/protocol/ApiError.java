package io.rookery.protocol;

import org.jspecify.annotations.Nullable;

/** Kafka's code for the client, and cause and cure for the person. */
public record ApiError(ErrorCode code, @Nullable String message) {
    public static final ApiError NONE = new ApiError(ErrorCode.NONE, null);

    public boolean isFailure() {
        return code != ErrorCode.NONE;
    }
}
