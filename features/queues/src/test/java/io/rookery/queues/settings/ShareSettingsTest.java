package io.rookery.queues.settings;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rookery.protocol.ApiException;
import io.rookery.protocol.ErrorCode;
import io.rookery.runtime.StartupException;
import io.rookery.settings.BrokerSettings;
import io.rookery.settings.ResolvedGroupSettings;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ShareSettingsTest {
    private final ResolvedGroupSettings defaults = ResolvedGroupSettings.resolve(broker(), Map.of());

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            share.record.lock.duration.ms | 2000 | at least group.share.min.record.lock.duration.ms, which is 15000
            share.delivery.count.limit | 11 | at most group.share.max.delivery.count.limit, which is 10
            share.auto.offset.reset | EARLIEST | latest, earliest
            share.auto.offset.reset | by_duration:-PT1H | ISO 8601
            share.auto.offset.reset | by_duration:1h | ISO 8601
            share.isolation.level | READ_COMMITTED | read_uncommitted, read_committed
            errors.deadletterqueue.topic.name | __dead | two underscores
            errors.deadletterqueue.topic.name | .. | the name of a topic
            share.auto.ofset.reset | earliest | The nearest is share.auto.offset.reset
            streams.num.standby.replicas | 1 | group.protocol=classic
            """)
    void aWrongValueIsRefusedWithItsCure(String key, String value, String cure) {
        assertThatThrownBy(() -> defaults.changedTo(Map.of(key, value)))
                .isInstanceOfSatisfying(
                        ApiException.class,
                        refusal -> assertThat(refusal.code()).isEqualTo(ErrorCode.INVALID_CONFIG))
                .hasMessageContaining(cure);
    }

    @Test
    void aDurationIsReadAsAnAgeHoweverLong() {
        assertThat(reset("by_duration:P1DT0.5S"))
                .isEqualTo(new ShareOffsetReset(ShareOffsetReset.Strategy.BY_DURATION, 86_400_500));
        assertThat(reset("by_duration:PT9223372036854775807S").ageMillis()).isEqualTo(Long.MAX_VALUE);
    }

    @Test
    void aHeartbeatMustComeWithinTheSession() {
        var group = ResolvedGroupSettings.resolve(broker("group.share.min.session.timeout.ms", "1000"), Map.of());

        assertThatThrownBy(() -> group.changedTo(Map.of("share.session.timeout.ms", "5000")))
                .hasMessage(
                        "share.heartbeat.interval.ms is 5000, but it must be less than share.session.timeout.ms, which is 5000.");
    }

    @Test
    void aBrokersDefaultMustBeWithinItsOwnBounds() {
        assertThatThrownBy(() -> broker("group.share.heartbeat.interval.ms", "500"))
                .isInstanceOf(StartupException.class)
                .hasMessageStartingWith(
                        "group.share.heartbeat.interval.ms is 500, but it must be at least group.share.min.");
    }

    @Test
    void whatIsStoredRefusesNothingAndBlocksNoOtherChange() {
        Map<String, String> stored =
                new HashMap<>(Map.of("share.delivery.count.limit", "20", "share.isolation.level", "?", "later", "x"));
        var group = ResolvedGroupSettings.resolve(broker(), stored);
        stored.put("errors.deadletterqueue.topic.name", " dlq.jobs ");

        ResolvedGroupSettings changed = group.changedTo(stored);

        assertThat(changed.get(ShareSettings.DELIVERY_COUNT_LIMIT)).isEqualTo(10);
        assertThat(changed.get(ShareSettings.DEAD_LETTER_TOPIC)).contains("dlq.jobs");
        assertThat(changed.stored())
                .containsEntry("share.delivery.count.limit", "20")
                .containsEntry("later", "x");
        assertThat(changed.problems()).singleElement().asString().startsWith("share.isolation.level is '?'");
    }

    private ShareOffsetReset reset(String text) {
        return defaults.changedTo(Map.of("share.auto.offset.reset", text)).get(ShareSettings.AUTO_OFFSET_RESET);
    }

    private static BrokerSettings broker() {
        return broker("broker.id", "1");
    }

    private static BrokerSettings broker(String key, String value) {
        return BrokerSettings.of(Map.of("zookeeper.connect", "localhost:2181", key, value));
    }
}
