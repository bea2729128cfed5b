package io.rookery.settings;

import static java.util.Objects.requireNonNull;

import java.util.EnumSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The one declaration of a setting. Its validation, its description and its line in the manual all come from here. */
public final class Setting<T> {
    private enum Trait {
        PER_TOPIC,
        PER_GROUP,
        PER_LISTENER,
        NOT_ACTED_ON,
        CHANGEABLE,
        FIXED_DEFAULT,
        UNLISTED_UNTIL_SET,
        FAMILY,
        BEHIND_FEATURE_SWITCH,
        AUDITED_WITH_VALUE,
        SET_BY_BROKER
    }

    /** What a family's key has in the place of each member's name. */
    static final String PLACEHOLDER = "NAME";

    static final String MEMBER_NAMES = "1 to 64 letters, digits, '_' or '-'";

    // Without dots, so that a key cannot belong to two families.
    private static final Pattern MEMBER_NAME = Pattern.compile("[A-Za-z0-9_-]{1,64}");

    private final SettingKey<T> key;
    private final String documentation;
    private final List<SettingKey<T>> synonyms;
    private final Set<Trait> traits;
    private final @Nullable String differenceFromKafka;
    private final @Nullable GroupBounds bounds;

    private Setting(
            SettingKey<T> key,
            String documentation,
            List<SettingKey<T>> synonyms,
            Set<Trait> traits,
            @Nullable String differenceFromKafka,
            @Nullable GroupBounds bounds) {
        this.key = key;
        this.documentation = documentation;
        this.synonyms = synonyms;
        this.traits = traits;
        this.differenceFromKafka = differenceFromKafka;
        this.bounds = bounds;
    }

    /** Without a default, a setting is either optional or takes a synonym's. */
    public static <T> Setting<T> broker(
            String name, ValueType<T> type, @Nullable Object byDefault, String documentation) {
        return new Setting<>(newKey(name, type, byDefault), documentation, List.of(), Set.of(), null, null);
    }

    public static <T> Setting<T> topic(String name, ValueType<T> type, Object byDefault, String documentation) {
        return broker(name, type, byDefault, documentation)
                .with(Trait.PER_TOPIC)
                .changeable();
    }

    /**
     * Topic settings that differ by a name in their key, such as {@code rookery.route.NAME.to}. Each member is checked
     * like any other setting, and described while it is set. {@link TopicSettings#members} reads them.
     */
    public static <T> Setting<T> topicFamily(String name, ValueType<T> type, Object byDefault, String documentation) {
        if (!name.contains("." + PLACEHOLDER + ".")) {
            throw new IllegalArgumentException(name + " has no part " + PLACEHOLDER);
        }
        return topic(name, type, byDefault, documentation).with(Trait.FAMILY);
    }

    /** One that each group can have its own value of. {@link ResolvedGroupSettings} has the value in force. */
    public static <T> Setting<T> group(String name, ValueType<T> type, Object byDefault, String documentation) {
        return broker(name, type, byDefault, documentation).with(Trait.PER_GROUP);
    }

    /** For a group's number: two settings of the broker limit it, and also the broker's default. */
    public Setting<T> between(Setting<Integer> least, Setting<Integer> most) {
        return new Setting<>(
                key, documentation, synonyms, traits, differenceFromKafka, new GroupBounds(least, most, null));
    }

    /** After {@link #between}: it must also be less than another number of the same group. */
    public Setting<T> below(Setting<Integer> greater) {
        GroupBounds range = requireNonNull(bounds);
        return new Setting<>(
                key,
                documentation,
                synonyms,
                traits,
                differenceFromKafka,
                new GroupBounds(range.least(), range.most(), greater));
    }

    /** Falls back to a key of the broker that has the same type and default. */
    public Setting<T> orElse(String name) {
        return orElse(name, key.type(), key.defaultText());
    }

    public Setting<T> orElse(String name, ValueType<T> type, @Nullable Object byDefault) {
        return orElse(newKey(name, type, byDefault));
    }

    public Setting<T> orElse(SettingKey<T> synonym) {
        List<SettingKey<T>> more =
                Stream.concat(synonyms.stream(), Stream.of(synonym)).toList();
        return new Setting<>(key, documentation, more, traits, differenceFromKafka, bounds);
    }

    /** Checked and stored, but without effect, which a warning tells whoever sets it. */
    public Setting<T> notActedOn() {
        return with(Trait.NOT_ACTED_ON);
    }

    /** Its first broker key can be set on a running cluster. Whoever acts on it must follow {@link SettingsInForce}. */
    public Setting<T> changeable() {
        return with(Trait.CHANGEABLE);
    }

    /** It also has a {@link ListenerKey} for each listener. */
    public Setting<T> perListener() {
        return with(Trait.PER_LISTENER);
    }

    /** For a topic setting whose default, unlike the others', only a broker's file can set. */
    public Setting<T> withFixedDefault() {
        return with(Trait.FIXED_DEFAULT);
    }

    /** Described only while it is set: tools tell whether a throttle is on by its presence. */
    public Setting<T> unlistedUntilSet() {
        return with(Trait.UNLISTED_UNTIL_SET);
    }

    /** For a topic setting that Kafka 3.9 does not know: nobody can set it while the feature switch is off. */
    public Setting<T> behindFeatureSwitch() {
        return with(Trait.BEHIND_FEATURE_SWITCH);
    }

    /** For a topic setting that only a rule of its feature sets and deletes. Clients see it as read-only. */
    public Setting<T> setByBroker() {
        return with(Trait.SET_BY_BROKER);
    }

    /** For a topic setting whose value is no secret, and tells what was granted: the audit log gets that too. */
    public Setting<T> auditedWithValue() {
        return with(Trait.AUDITED_WITH_VALUE);
    }

    /** For a default that is not Kafka's: says what each does while it is not set, and how to keep Kafka's way. */
    public Setting<T> unlikeKafka(String difference) {
        return new Setting<>(key, documentation, synonyms, traits, difference, bounds);
    }

    Optional<String> differenceFromKafka() {
        return Optional.ofNullable(differenceFromKafka);
    }

    public String name() {
        return key.name();
    }

    /** The key of this family's member that has this name. */
    public String keyOf(String member) {
        requireFamily();
        return name().replace(PLACEHOLDER, member);
    }

    /** The name inside the key, if that is a key of this family. */
    public Optional<String> memberIn(String topicKey) {
        requireFamily();
        int from = name().indexOf(PLACEHOLDER);
        int to = topicKey.length() - (name().length() - from - PLACEHOLDER.length());
        return Optional.of(topicKey)
                .filter(candidate -> to > from)
                .map(candidate -> candidate.substring(from, to))
                .filter(member ->
                        MEMBER_NAME.matcher(member).matches() && keyOf(member).equals(topicKey));
    }

    /** A setting of its own, which lives only as long as its caller needs it. */
    Optional<Setting<T>> memberWithKey(String topicKey) {
        return memberIn(topicKey)
                .map(member -> new Setting<>(
                        new SettingKey<>(topicKey, key.type(), key.defaultText()),
                        documentation,
                        synonyms,
                        traits,
                        null,
                        null));
    }

    private void requireFamily() {
        if (!isFamily()) {
            throw new IllegalArgumentException(name() + " is no family of settings");
        }
    }

    /** Also true of a family's members. */
    boolean isFamily() {
        return traits.contains(Trait.FAMILY);
    }

    boolean isBehindFeatureSwitch() {
        return traits.contains(Trait.BEHIND_FEATURE_SWITCH);
    }

    boolean isAuditedWithValue() {
        return traits.contains(Trait.AUDITED_WITH_VALUE);
    }

    boolean isSetByBroker() {
        return traits.contains(Trait.SET_BY_BROKER);
    }

    SettingKey<T> key() {
        return key;
    }

    boolean isPerTopic() {
        return traits.contains(Trait.PER_TOPIC);
    }

    boolean isPerGroup() {
        return traits.contains(Trait.PER_GROUP);
    }

    Optional<GroupBounds> bounds() {
        return Optional.ofNullable(bounds);
    }

    boolean isPerListener() {
        return traits.contains(Trait.PER_LISTENER);
    }

    boolean isActedOn() {
        return !traits.contains(Trait.NOT_ACTED_ON);
    }

    boolean isListedUnset() {
        return !traits.contains(Trait.UNLISTED_UNTIL_SET);
    }

    String documentation() {
        return documentation;
    }

    List<SettingKey<T>> synonyms() {
        return synonyms;
    }

    /** The names that a broker's file can set this by, strongest first. */
    List<SettingKey<T>> brokerKeys() {
        return isPerTopic() || isPerGroup()
                ? synonyms
                : Stream.concat(Stream.of(key), synonyms.stream()).toList();
    }

    /** Kafka takes only the first, so a stored synonym would be lost on it. */
    Optional<SettingKey<T>> changeableKey() {
        return brokerKeys().stream()
                .findFirst()
                .filter(first -> traits.contains(Trait.CHANGEABLE) && !traits.contains(Trait.FIXED_DEFAULT));
    }

    /** The value on a broker with these layers, strongest first. */
    ResolvedValue<T> resolve(List<SettingLayer> layers) {
        for (SettingLayer layer : layers) {
            for (SettingKey<T> candidate : brokerKeys()) {
                String text = layer.texts().get(candidate.name());
                if (text != null) {
                    return ResolvedValue.of(candidate, text, layer.source());
                }
            }
        }
        SettingKey<T> withDefault = Stream.concat(Stream.of(key), synonyms.stream())
                .filter(candidate -> candidate.defaultText() != null)
                .findFirst()
                .orElse(key);
        return ResolvedValue.of(withDefault, Objects.toString(withDefault.defaultText(), ""), SettingSource.DEFAULT);
    }

    /** Every text that its broker keys have, in the layers and by default, strongest first. */
    List<SettingValue> brokerValues(List<SettingLayer> layers) {
        Stream<SettingValue> given = layers.stream()
                .flatMap(layer -> brokerKeys().stream()
                        .map(candidate -> new SettingValue(
                                candidate.name(), layer.texts().get(candidate.name()), layer.source())));
        Stream<SettingValue> defaults = brokerKeys().stream()
                .map(candidate -> new SettingValue(candidate.name(), candidate.defaultText(), SettingSource.DEFAULT));
        return Stream.concat(given, defaults)
                .filter(value -> value.value() != null)
                .toList();
    }

    private Setting<T> with(Trait trait) {
        Set<Trait> more = EnumSet.of(trait);
        more.addAll(traits);
        return new Setting<>(key, documentation, synonyms, more, differenceFromKafka, bounds);
    }

    private static <T> SettingKey<T> newKey(String name, ValueType<T> type, @Nullable Object byDefault) {
        return new SettingKey<>(name, type, byDefault == null ? null : byDefault.toString());
    }
}
