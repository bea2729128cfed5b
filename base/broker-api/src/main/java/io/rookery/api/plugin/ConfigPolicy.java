package io.rookery.api.plugin;

import io.rookery.api.config.ConfigChange;
import java.util.concurrent.CompletionStage;

/** The operator's say in each change of settings to which the broker has no objection. */
public interface ConfigPolicy {
    /** The type is the resource's number in requests. A refusal is an {@link ApiException} in the stage. */
    CompletionStage<?> check(byte type, String name, ConfigChange change);
}
