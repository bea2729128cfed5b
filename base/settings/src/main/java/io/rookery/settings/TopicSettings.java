package io.rookery.settings;

import io.rookery.protocol.ApiException;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.MinimumIsr;
import io.rookery.runtime.Quoting;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One topic's settings: its overrides, on top of its broker's. */
public final class TopicSettings {
    private final List<SettingLayer> brokerLayers;
    private final Set<String> stored;
    private final ResolvedSettings values;
    private final List<String> notActedOn;
    private final List<String> problems;

    private TopicSettings(
            List<SettingLayer> brokerLayers,
            Set<String> stored,
            ResolvedSettings values,
            List<String> notActedOn,
            List<String> problems) {
        this.brokerLayers = brokerLayers;
        this.stored = stored;
        this.values = values;
        this.notActedOn = notActedOn;
        this.problems = problems;
    }

    /**
     * For overrides that a client asks for.
     *
     * @throws ApiException with INVALID_CONFIG, for the first thing that is wrong
     */
    public static TopicSettings validate(BrokerSettings broker, Map<String, ? extends @Nullable String> overrides) {
        return validateChange(broker, Map.of(), overrides);
    }

    /** Likewise, but what was stored before and stays as it is passes unchecked, since other software may have stored it. */
    public static TopicSettings validateChange(
            BrokerSettings broker, Map<String, String> before, Map<String, ? extends @Nullable String> after) {
        Map<String, String> checked = new HashMap<>();
        after.forEach((name, text) ->
                checked.put(name, text != null && text.equals(before.get(name)) ? text : check(name, text)));
        TopicSettings settings = resolve(broker, checked);
        settings.values
                .requireAtMost(RetentionSettings.MIN_COMPACTION_LAG_MS, RetentionSettings.MAX_COMPACTION_LAG_MS)
                .ifPresent(objection -> {
                    throw invalid(objection);
                });
        return settings;
    }

    /** For stored overrides. Other software may have written them, so an unknown key or a wrong value refuses nothing. */
    public static TopicSettings resolve(BrokerSettings broker, Map<String, String> overrides) {
        Map<Setting<?>, String> usable = new HashMap<>();
        Set<String> notActedOn = new TreeSet<>();
        Set<String> problems = new TreeSet<>();
        overrides.forEach((name, text) -> {
            Setting<?> setting = SettingCatalog.TOPIC_SETTINGS.get(name);
            if (setting == null) {
                return;
            }
            Optional<String> problem = UnreadableValues.problem(setting, setting.key(), text);
            if (problem.isPresent()) {
                problems.add(problem.get());
                UnreadableValues.substitute(setting).ifPresent(keeping -> usable.put(setting, keeping));
                return;
            }
            usable.put(setting, text);
            if (!setting.isActedOn()) {
                notActedOn.add(name);
            }
        });
        return new TopicSettings(
                broker.layers(),
                overrides.keySet(),
                broker.values().withTopicOverrides(usable),
                List.copyOf(notActedOn),
                List.copyOf(problems));
    }

    public <T> T get(Setting<T> setting) {
        return values.get(setting);
    }

    public MinimumIsr minimumIsr() {
        return values.minimumIsr();
    }

    /** How far in the past a record's timestamp may lie, by whichever of the two settings for it applies. */
    public long maxPastMillis() {
        return timestampLimit(RecordSettings.TIMESTAMP_BEFORE_MAX_MS);
    }

    public long maxFutureMillis() {
        return timestampLimit(RecordSettings.TIMESTAMP_AFTER_MAX_MS);
    }

    /** Every topic setting by name, and then the stored names that are none. */
    public List<SettingDescription> describe() {
        Stream<SettingDescription> unknown = stored.stream()
                .filter(name -> !SettingCatalog.TOPIC_SETTINGS.containsKey(name))
                .sorted()
                .map(name -> SettingDescription.passedOver(name, SettingSource.TOPIC));
        return Stream.concat(SettingCatalog.TOPIC_SETTINGS.values().stream().map(this::describe), unknown)
                .toList();
    }

    /** The names of the overrides that have no effect, for the broker to warn of. */
    public List<String> notActedOn() {
        return notActedOn;
    }

    /** A message for each override that cannot be read. */
    public List<String> problems() {
        return problems;
    }

    private SettingDescription describe(Setting<?> setting) {
        SettingValue inForce = values.resolved(setting).describe(setting.name());
        List<SettingValue> inherited = setting.brokerValues(brokerLayers);
        List<SettingValue> synonyms = new ArrayList<>();
        if (inForce.source() == SettingSource.TOPIC) {
            synonyms.add(inForce);
        }
        // As in Kafka, a default in another unit, such as log.retention.hours, is not listed when it stands alone.
        if (inherited.stream()
                .anyMatch(value -> value.source() != SettingSource.DEFAULT
                        || value.name().equals(setting.synonyms().get(0).name()))) {
            synonyms.addAll(inherited);
        }
        return new SettingDescription(
                inForce, synonyms, setting.key().type().dataType(), false, false, setting.documentation());
    }

    private long timestampLimit(Setting<Long> direction) {
        long limit = get(direction);
        return limit == Long.MAX_VALUE ? get(RecordSettings.TIMESTAMP_DIFFERENCE_MAX_MS) : limit;
    }

    private static String check(String name, @Nullable String text) {
        Setting<?> setting = SettingCatalog.TOPIC_SETTINGS.get(name);
        if (setting == null) {
            throw invalid("A topic has no setting %s. The nearest is %s."
                    .formatted(Quoting.quote(name), Spelling.nearest(name, SettingCatalog.TOPIC_SETTINGS.keySet())));
        }
        if (text == null) {
            throw invalid("%s has no value, but it must be %s."
                    .formatted(name, setting.key().type().allowed()));
        }
        StoredForm.objection(setting, setting.key(), text).ifPresent(objection -> {
            throw invalid(objection);
        });
        return text;
    }

    private static ApiException invalid(String message) {
        return new ApiException(ErrorCode.INVALID_CONFIG, message);
    }
}
