package io.rookery.plugins.session;

import io.rookery.network.RequestContext;
import java.util.List;
import java.util.concurrent.CompletionStage;

/** An authorizer that may block. */
public interface Decisions {
    /** No request from the listener is checked before the stage completes, and none at all if it fails. */
    CompletionStage<?> readyOn(String listener);

    /**
     * An answer for each question. A failure is a denial.
     *
     * @param wanted whether the request asks for these things, so that a denial is worth logging
     */
    List<Boolean> decide(RequestContext call, List<Question> questions, boolean wanted);
}
