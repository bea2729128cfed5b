package io.rookery.settings;

import static io.rookery.settings.TestSettings.broker;
import static io.rookery.settings.TestSettings.pairs;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rookery.protocol.ApiException;
import io.rookery.protocol.ErrorCode;
import java.util.Collections;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TopicSettingsTest {
    @Test
    void anOverrideBeatsTheBrokerWhichBeatsTheDefault() {
        var broker = broker("log.roll.hours=1", "min.insync.replicas=2");

        var topic = TopicSettings.validate(
                broker, pairs("min.insync.replicas= 3", "preallocate=TRUE", "cleanup.policy=compact, delete"));

        assertThat(topic.get(ReplicationSettings.MIN_IN_SYNC_REPLICAS)).isEqualTo(3);
        assertThat(topic.get(RetentionSettings.CLEANUP_POLICY))
                .containsExactly(CleanupPolicy.COMPACT, CleanupPolicy.DELETE);
        assertThat(topic.describe())
                .extracting(SettingDescription::inForce)
                .hasSize(36)
                .contains(
                        new SettingValue("min.insync.replicas", "3", SettingSource.TOPIC),
                        new SettingValue("preallocate", "true", SettingSource.TOPIC),
                        new SettingValue("cleanup.policy", "compact,delete", SettingSource.TOPIC),
                        new SettingValue("segment.ms", "3600000", SettingSource.STATIC_BROKER),
                        new SettingValue("message.timestamp.type", "CreateTime", SettingSource.DEFAULT),
                        new SettingValue("min.cleanable.dirty.ratio", "0.5", SettingSource.DEFAULT));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            retension.ms=1                  | The nearest is retention.ms.
            log.segment.bytes=100           | The nearest is segment.bytes.
            retention.ms=-2                 | retention.ms is '-2', but it must be a whole number, at least -1.
            segment.bytes=2147483648        | from 14 to 2147483647
            cleanup.policy=compact,shred    | one of compact, delete
            cleanup.policy=compact,         | has an empty entry
            message.format.version=3.0-IV4  | a release of Kafka
            compression.gzip.level=0        | from 1 to 9, or -1
            min.cleanable.dirty.ratio=NaN   | from 0 to 1
            message.timestamp.type=now      | CreateTime, LogAppendTime
            message.format.version=9.9      | a release of Kafka
            leader.replication.throttled.replicas=*,0:1 | partition:broker
            min.compaction.lag.ms=1001      | at most max.compaction.lag.ms, which is 1000
            """)
    void refusesAWrongOverride(String line, String message) {
        assertInvalid(pairs(line), message);
    }

    @Test
    void refusesAnOverrideWithoutAValue() {
        assertInvalid(Collections.singletonMap("flush.ms", null), "flush.ms has no value");
    }

    @Test
    void passesOverStoredOverridesThatItCannotUse() {
        var topic = TopicSettings.resolve(
                broker("log.segment.bytes=500"),
                pairs("vendor.feature=on", "segment.bytes=big", "message.format.version=2.8", "flush.messages=1"));

        assertThat(topic.get(StorageSettings.SEGMENT_BYTES)).isEqualTo(500);
        assertThat(topic.get(StorageSettings.FLUSH_MESSAGES)).isEqualTo(1);
        assertThat(topic.notActedOn()).containsExactly("message.format.version");
        assertThat(topic.problems()).singleElement().asString().contains("segment.bytes is 'big'", "passed over");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            cleanup.policy        | log.cleanup.policy                | []
            retention.ms          | log.retention.ms                  | -1
            retention.bytes       | log.retention.bytes               | -1
            min.compaction.lag.ms | log.cleaner.min.compaction.lag.ms | 9223372036854775807
            delete.retention.ms   | log.cleaner.delete.retention.ms   | 9223372036854775807
            """)
    void aStoredLimitThatCannotBeReadKeepsRecords(String topicKey, String brokerKey, String keeping) {
        var broker = broker("log.retention.ms=5", "log.retention.bytes=5");
        Setting<?> setting = SettingCatalog.TOPIC_SETTINGS.get(topicKey);
        var cluster = broker.with(new StoredSettings(Map.of(), Map.of(brokerKey, "for ever")));

        assertThat(TopicSettings.resolve(broker, Map.of(topicKey, "for ever")).get(setting))
                .hasToString(keeping);
        assertThat(TopicSettings.resolve(cluster, Map.of()).get(setting)).hasToString(keeping);
        assertThat(cluster.storedProblems()).singleElement().asString().contains(brokerKey, "removes no records");
    }

    @Test
    void theTimestampDifferenceLimitsADirectionWithoutItsOwnLimit() {
        var topic = TopicSettings.resolve(
                broker("log.message.timestamp.difference.max.ms=50"), pairs("message.timestamp.after.max.ms=70"));

        assertThat(topic.maxPastMillis()).isEqualTo(50);
        assertThat(topic.maxFutureMillis()).isEqualTo(70);
    }

    private static void assertInvalid(Map<String, String> overrides, String message) {
        assertThatThrownBy(() -> TopicSettings.validate(broker("log.cleaner.max.compaction.lag.ms=1000"), overrides))
                .hasMessageContaining(message)
                .isInstanceOfSatisfying(
                        ApiException.class,
                        refusal -> assertThat(refusal.code()).isEqualTo(ErrorCode.INVALID_CONFIG));
    }
}
