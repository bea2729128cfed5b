package io.rookery.settings;

import io.rookery.protocol.ApiException;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.MinimumIsr;
import io.rookery.runtime.Quoting;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One topic's settings: its overrides, on top of its broker's. */
public final class TopicSettings {
    private final List<SettingLayer> brokerLayers;
    private final Map<String, String> stored;
    private final ResolvedSettings values;
    private final List<String> notActedOn;
    private final List<String> problems;

    private TopicSettings(
            List<SettingLayer> brokerLayers,
            Map<String, String> stored,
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
            Setting<?> setting = SettingCatalog.topicSetting(name).orElse(null);
            if (setting == null) {
                return;
            }
            Optional<String> problem = UnreadableValues.problem(setting, setting.key(), text);
            if (problem.isPresent()) {
                problems.add(problem.get());
                UnreadableValues.substitute(setting).ifPresent(keeping -> usable.put(setting, keeping));
                return;
            }
            if (!setting.isFamily()) {
                usable.put(setting, text);
            }
            if (!setting.isActedOn()) {
                notActedOn.add(name);
            }
        });
        return new TopicSettings(
                broker.layers(),
                Collections.unmodifiableMap(new TreeMap<>(overrides)),
                broker.values().withTopicOverrides(usable),
                List.copyOf(notActedOn),
                List.copyOf(problems));
    }

    /**
     * Refuses a client's change of a setting that is behind the feature switch. Call it while that is off.
     *
     * @throws ApiException with INVALID_CONFIG
     */
    public static void refuseSwitched(Map<String, String> before, Map<String, String> after) {
        after.forEach((name, text) -> {
            if (!text.equals(before.get(name))
                    && SettingCatalog.topicSetting(name)
                            .filter(Setting::isBehindFeatureSwitch)
                            .isPresent()) {
                throw invalid(
                        name
                                + " needs the feature switch, since Kafka 3.9 could not take the topic back. Run `rookery takeover finish` first.");
            }
        });
    }

    /** Whether the key is that of a setting which clients can neither set nor delete. */
    public static boolean isSetByBroker(String key) {
        return SettingCatalog.topicSetting(key).filter(Setting::isSetByBroker).isPresent();
    }

    /** Whether the audit log may show the key's value. */
    public static boolean isAuditedWithValue(String key) {
        return SettingCatalog.topicSetting(key)
                .filter(Setting::isAuditedWithValue)
                .isPresent();
    }

    /** For a family, this is its default. */
    public <T> T get(Setting<T> setting) {
        return values.get(setting);
    }

    /** The stored members of a family, by name. One whose text cannot be read is missing, and among the problems. */
    public <T> SortedMap<String, T> members(Setting<T> family) {
        SortedMap<String, T> members = new TreeMap<>();
        stored.forEach((key, text) -> family.memberIn(key)
                .ifPresent(name -> family.key().type().read(text).ifPresent(value -> members.put(name, value))));
        return members;
    }

    /** The topic's own texts by key, whether or not they can be read. */
    public Map<String, String> overrides() {
        return stored;
    }

    /** What all features together ask of the topic's replicas. */
    public TopicEffects effects() {
        return SettingCatalog.FEATURES.stream()
                .map(feature -> feature.effectsOn(this))
                .reduce(TopicEffects.NONE, TopicEffects::and);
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

    /** Every topic setting by name, and then the stored members of families and the stored names that are no setting. */
    public List<SettingDescription> describe() {
        Stream<SettingDescription> plain = SettingCatalog.TOPIC_SETTINGS.values().stream()
                .filter(setting -> setting.isListedUnset() || stored.containsKey(setting.name()))
                .map(this::describe);
        Stream<SettingDescription> others = stored.keySet().stream()
                .filter(name -> !SettingCatalog.TOPIC_SETTINGS.containsKey(name))
                .map(name -> SettingCatalog.topicSetting(name)
                        .map(this::describeMember)
                        .orElseGet(() -> SettingDescription.passedOver(name, SettingSource.TOPIC)));
        return Stream.concat(plain, others).toList();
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
                inForce,
                synonyms,
                setting.key().type().dataType(),
                setting.isSetByBroker(),
                false,
                setting.documentation());
    }

    // As it is stored: in a text such as a filter, the spaces around a comma may count.
    private SettingDescription describeMember(Setting<?> member) {
        var inForce = new SettingValue(member.name(), stored.get(member.name()), SettingSource.TOPIC);
        return new SettingDescription(
                inForce,
                List.of(inForce),
                member.key().type().dataType(),
                member.isSetByBroker(),
                false,
                member.documentation());
    }

    private long timestampLimit(Setting<Long> direction) {
        long limit = get(direction);
        return limit == Long.MAX_VALUE ? get(RecordSettings.TIMESTAMP_DIFFERENCE_MAX_MS) : limit;
    }

    private static String check(String name, @Nullable String text) {
        Setting<?> setting = SettingCatalog.topicSetting(name).orElseThrow(() -> unknown(name));
        if (text == null) {
            throw invalid("%s has no value, but it must be %s."
                    .formatted(name, setting.key().type().allowed()));
        }
        StoredForm.objection(setting, setting.key(), text).ifPresent(objection -> {
            throw invalid(objection);
        });
        return text;
    }

    private static ApiException unknown(String name) {
        String nearest = Spelling.nearest(name, SettingCatalog.topicKeys());
        return invalid("A topic has no setting %s. The nearest is %s%s."
                .formatted(
                        Quoting.quote(name),
                        nearest,
                        nearest.contains(Setting.PLACEHOLDER)
                                ? ", where %s is %s".formatted(Setting.PLACEHOLDER, Setting.MEMBER_NAMES)
                                : ""));
    }

    private static ApiException invalid(String message) {
        return new ApiException(ErrorCode.INVALID_CONFIG, message);
    }
}
