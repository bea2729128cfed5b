package io.rookery.settings;

import io.rookery.protocol.ApiException;
import io.rookery.protocol.ErrorCode;
import io.rookery.runtime.Quoting;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;

/** One group's settings: its own, on top of its broker's. They never change, and reading one is a look-up. */
public final class ResolvedGroupSettings {
    private final BrokerSettings broker;
    private final Map<String, String> stored;
    private final ResolvedSettings values;
    private final List<String> problems;
    private final Optional<String> unknownBecause;

    private ResolvedGroupSettings(
            BrokerSettings broker,
            Map<String, String> stored,
            ResolvedSettings values,
            List<String> problems,
            Optional<String> unknownBecause) {
        this.broker = broker;
        this.stored = stored;
        this.values = values;
        this.problems = problems;
        this.unknownBecause = unknownBecause;
    }

    /**
     * For stored values, which refuse nothing: a later release may have written them, or a broker with other bounds. A
     * number outside this broker's bounds counts as the nearest within them.
     */
    public static ResolvedGroupSettings resolve(BrokerSettings broker, Map<String, String> stored) {
        Map<Setting<?>, String> usable = new HashMap<>();
        List<String> problems = new ArrayList<>();
        Map<String, String> sorted = new TreeMap<>(stored);
        sorted.forEach((name, text) -> {
            Setting<?> setting = SettingCatalog.GROUP_SETTINGS.get(name);
            if (setting != null) {
                setting.key()
                        .objection(text)
                        .ifPresentOrElse(
                                objection -> problems.add(
                                        objection + " Set it again, or delete it. Until then it is passed over."),
                                () -> usable.put(setting, withinBounds(setting, text, broker)));
            }
        });
        return new ResolvedGroupSettings(
                broker,
                Collections.unmodifiableMap(sorted),
                broker.values().withGroupOverrides(usable),
                List.copyOf(problems),
                Optional.empty());
    }

    /** The defaults, standing in for stored settings of which nothing is known. */
    public static ResolvedGroupSettings unreadable(BrokerSettings broker, String reason) {
        return new ResolvedGroupSettings(
                broker, Map.of(), broker.values().withGroupOverrides(Map.of()), List.of(), Optional.of(reason));
    }

    /**
     * The settings with these in place of the stored ones. A value that stays as it is passes unchecked.
     *
     * @throws ApiException with INVALID_CONFIG, for the first thing that is wrong
     */
    public ResolvedGroupSettings changedTo(Map<String, String> wanted) {
        Map<String, String> checked = new TreeMap<>(wanted);
        checked.replaceAll((name, text) -> text.equals(stored.get(name)) ? text : check(name, text));
        ResolvedGroupSettings next = resolve(broker, checked);
        List<String> known = disorders().toList();
        next.disorders()
                .filter(objection -> !known.contains(objection))
                .findFirst()
                .ifPresent(objection -> {
                    throw invalid(objection);
                });
        return next;
    }

    /** For a setting that groups do not have, the broker's value. */
    public <T> T get(Setting<T> setting) {
        return values.get(setting);
    }

    /** Why {@link #get} may give something other than what was set. Nothing may then be skipped or dropped on its word. */
    public Optional<String> doubtAbout(Setting<?> setting) {
        return unknownBecause.or(() -> Optional.ofNullable(stored.get(setting.name()))
                .flatMap(text -> setting.key().objection(text))
                .map(objection -> objection + " Set it again, or delete it."));
    }

    /** The group's own values, as they are stored. */
    public Map<String, String> stored() {
        return stored;
    }

    /** A message for each stored value that cannot be read, and in whose place the default stands. */
    public List<String> problems() {
        return problems;
    }

    /** Every group setting by name, and then the stored names that are none. */
    public List<SettingDescription> describe() {
        Stream<SettingDescription> unknown = stored.keySet().stream()
                .filter(name -> !SettingCatalog.GROUP_SETTINGS.containsKey(name))
                .map(name -> SettingDescription.passedOver(name, SettingSource.GROUP));
        return Stream.concat(SettingCatalog.GROUP_SETTINGS.values().stream().map(this::describe), unknown)
                .toList();
    }

    private SettingDescription describe(Setting<?> setting) {
        ResolvedValue<?> resolved = values.resolved(setting);
        // The spaces beside a comma may be a part of a text.
        SettingValue inForce = setting.key().type().dataType() == DataType.STRING
                ? new SettingValue(setting.name(), resolved.text(), resolved.source())
                : resolved.describe(setting.name());
        // As in Kafka, a setting without a broker's key lists its default under its own name.
        List<SettingValue> inherited = setting.synonyms().isEmpty()
                ? List.of(broker.values().resolved(setting).describe(setting.name()))
                : setting.brokerValues(broker.layers());
        List<SettingValue> synonyms = Stream.concat(
                        Stream.of(inForce).filter(own -> own.source() == SettingSource.GROUP), inherited.stream())
                .toList();
        return new SettingDescription(
                inForce, synonyms, setting.key().type().dataType(), false, false, setting.documentation());
    }

    private Stream<String> disorders() {
        return SettingCatalog.GROUP_SETTINGS.values().stream()
                .flatMap(
                        setting -> setting.bounds().flatMap(bounds -> bounds.orderObjection(setting, values)).stream());
    }

    /** Returns the text as it is to be stored. */
    private String check(String name, String text) {
        Setting<?> setting = SettingCatalog.GROUP_SETTINGS.get(name);
        if (setting == null) {
            throw invalid(whyUnknown(name));
        }
        setting.key()
                .objection(text)
                .or(() -> setting.bounds()
                        .flatMap(bounds ->
                                bounds.objection(name, (Integer) setting.key().read(text), broker.values())))
                .ifPresent(objection -> {
                    throw invalid(objection);
                });
        return setting.key().type().normalize(text);
    }

    private static String whyUnknown(String name) {
        String quoted = Quoting.quote(name);
        if (name.startsWith("streams.")) {
            return "%s is for groups of the streams protocol, which Rookery does not serve. Run Kafka Streams with group.protocol=classic, and set this in the application."
                    .formatted(quoted);
        }
        if (name.endsWith(".assignor.offload.enable")) {
            return "%s chooses among threads that Rookery does not have. Leave it out.".formatted(quoted);
        }
        return "A group has no setting %s. The nearest is %s."
                .formatted(quoted, Spelling.nearest(name, SettingCatalog.GROUP_SETTINGS.keySet()));
    }

    private static String withinBounds(Setting<?> setting, String text, BrokerSettings broker) {
        return setting.bounds()
                .map(bounds ->
                        String.valueOf(bounds.nearestTo((Integer) setting.key().read(text), broker.values())))
                .orElse(text);
    }

    private static ApiException invalid(String message) {
        return new ApiException(ErrorCode.INVALID_CONFIG, message);
    }
}
