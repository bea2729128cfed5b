package io.rookery.console.action;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SettingWarningTest {
    private static final String USUAL =
            "cleanup.policy=delete retention.ms=-1 retention.bytes=-1 rookery.record.ttl.ms=-1 ";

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

    @ParameterizedTest
    @CsvSource({
        "rookery.record.ttl.enable=false, rookery.record.ttl.enable=true, No consumer",
        "rookery.record.ttl.enable=true, rookery.record.ttl.ms=1000, No consumer",
        "rookery.record.ttl.enable=true rookery.record.ttl.ms=10, rookery.record.ttl.ms=1000, nothing",
        "rookery.record.ttl.enable=false, rookery.record.ttl.ms=1000, nothing",
        "rookery.route.eu.to=copies, rookery.route.eu.discard.backlog=true, Requests may then delete records that route 'eu'",
        "rookery.route.eu.to=copies rookery.route.eu.discard.backlog=true, rookery.route.eu.to, Route 'eu' will be removed",
        "rookery.route.eu.to=copies rookery.route.eu.discard.backlog=true, rookery.route.eu.to=other, nothing",
        "rookery.route.eu.to=copies, rookery.route.eu.to, nothing"
    })
    void expiryAndRoutesCanCostRecordsToo(String before, String change, String warning) {
        var told = new SettingWarning(settingsIn(USUAL + before), settingsIn(USUAL + before + " " + change))
                .explain(millis -> completedFuture(new SettingWarning.Older(0, true)));

        assertThat(told.toCompletableFuture().join().orElse("nothing")).startsWith(warning);
    }

    /** A name without a value is reset. */
    private static Map<String, String> settingsIn(String pairs) {
        Map<String, String> settings = new HashMap<>();
        for (String pair : pairs.split(" ", -1)) {
            String[] parts = pair.split("=", 2);
            settings.put(parts[0], parts.length > 1 ? parts[1] : null);
        }
        return settings;
    }
}
