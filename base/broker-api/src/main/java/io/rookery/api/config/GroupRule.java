package io.rookery.api.config;

import io.rookery.api.route.Caller;
import io.rookery.settings.ResolvedGroupSettings;
import java.util.concurrent.CompletionStage;

/** A feature's check of a change to a group's settings, after each value has passed its own. */
public interface GroupRule {
    /** What a client asks for, and who that is. */
    record Change(
            Caller caller,
            String groupId,
            ResolvedGroupSettings before,
            ResolvedGroupSettings after,
            boolean validateOnly) {}

    /**
     * Refuses with an {@link io.rookery.protocol.ApiException}, thrown or in the stage. It must not wait, and is asked
     * again if another change of the group comes between.
     */
    CompletionStage<?> check(Change change);
}
