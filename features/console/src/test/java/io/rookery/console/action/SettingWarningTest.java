package io.rookery.console.action;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class SettingWarningTest {
    @Test
    void turningTieringOffWarnsOfTheRemoteRecords() {
        assertThat(warning("true", "false"))
                .hasValueSatisfying(text -> assertThat(text).contains("only in remote storage"));
        assertThat(warning("false", "true")).isEmpty();
        assertThat(warning("true", "true")).isEmpty();
    }

    private static Optional<String> warning(String before, String after) {
        return new SettingWarning(Map.of("remote.storage.enable", before), Map.of("remote.storage.enable", after))
                .explain(millis -> completedFuture(new SettingWarning.Older(0, true)))
                .toCompletableFuture()
                .join();
    }
}
