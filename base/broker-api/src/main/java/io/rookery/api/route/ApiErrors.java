package io.rookery.api.route;

import io.rookery.protocol.ApiError;
import io.rookery.protocol.ApiException;
import io.rookery.protocol.ErrorCode;
import io.rookery.registry.RegistryException;
import io.rookery.runtime.Stages;
import java.util.concurrent.CompletionException;
import org.jspecify.annotations.Nullable;

/** What a client is told of one item of its request. */
public final class ApiErrors {
    private ApiErrors() {}

    /** No failure is success. A fault of the broker's own is thrown on. */
    public static ApiError of(@Nullable Throwable failure) {
        if (failure == null) {
            return ApiError.NONE;
        }
        Throwable cause = Stages.cause(failure);
        if (cause instanceof ApiException refused) {
            return refused.error();
        }
        if (cause instanceof RegistryException) {
            return new ApiError(ErrorCode.UNKNOWN_SERVER_ERROR, cause.getMessage());
        }
        throw new CompletionException(cause);
    }
}
