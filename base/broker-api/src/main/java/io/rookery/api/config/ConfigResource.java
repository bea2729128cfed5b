package io.rookery.api.config;

import io.rookery.api.route.Caller;
import io.rookery.settings.SettingDescription;
import java.util.List;
import java.util.concurrent.CompletionStage;

/** Something that has settings. A refusal is an {@link io.rookery.protocol.ApiException}, thrown or in the stage. */
public interface ConfigResource {
    CompletionStage<List<SettingDescription>> describe();

    CompletionStage<Void> alter(Caller caller, ConfigChange change);
}
