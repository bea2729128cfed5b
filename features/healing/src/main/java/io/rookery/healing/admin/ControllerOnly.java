package io.rookery.healing.admin;

import io.rookery.api.route.ApiErrors;
import io.rookery.controller.Controller;
import io.rookery.controller.context.ControllerMovedException;
import io.rookery.controller.healing.HealingHooks;
import io.rookery.protocol.ApiError;
import io.rookery.protocol.ApiException;
import io.rookery.protocol.ErrorCode;
import io.rookery.runtime.Stages;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/** What the requests that only the controller answers have in common. */
final class ControllerOnly {
    private static final String MOVED =
            "This broker is not the controller. Refresh the metadata and ask the broker that it names.";

    private ControllerOnly() {}

    static CompletionStage<HealingHooks> hooks(Controller controller) {
        return controller
                .healing()
                .map(CompletableFuture::completedStage)
                .orElseGet(() -> CompletableFuture.failedStage(new ApiException(ErrorCode.NOT_CONTROLLER, MOVED)));
    }

    /** No failure is success. */
    static ApiError errorOf(@Nullable Throwable failure) {
        return failure != null && Stages.cause(failure) instanceof ControllerMovedException
                ? new ApiError(ErrorCode.NOT_CONTROLLER, MOVED)
                : ApiErrors.of(failure);
    }
}
