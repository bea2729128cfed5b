package io.rookery.settings;

import io.rookery.protocol.ApiException;
import io.rookery.protocol.ErrorCode;
import io.rookery.runtime.Quoting;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/** The rules for changing broker settings on a running cluster. */
public final class BrokerChanges {
    private static final long CLEANER_THREAD_BYTES = 1 << 20;

    private static final List<Setting<Integer>> THREAD_COUNTS = List.of(
            RetentionSettings.CLEANER_THREADS,
            ReplicationSettings.FETCHERS,
            ClusterSettings.BACKGROUND_THREADS,
            StorageSettings.RECOVERY_THREADS,
            NoEffectSettings.IO_THREADS,
            NoEffectSettings.NETWORK_THREADS);

    private BrokerChanges() {}

    /**
     * What was stored before and stays as it is passes unchecked, since Kafka may have stored it.
     *
     * @param settingsWith gives the broker's settings if it had these stored in the place that is being changed
     * @throws ApiException with INVALID_REQUEST, for the first thing that is wrong
     */
    public static void validate(
            Map<String, String> before,
            Map<String, String> after,
            Function<Map<String, String>, BrokerSettings> settingsWith) {
        BrokerSettings now = settingsWith.apply(before);
        after.entrySet().stream()
                .filter(entry -> !entry.getValue().equals(before.get(entry.getKey())))
                .flatMap(entry -> objection(entry.getKey(), entry.getValue())
                        .or(() -> threadsObjection(entry, now))
                        .or(() -> reportersObjection(entry, now))
                        .stream())
                .findFirst()
                .or(() -> {
                    BrokerSettings next = settingsWith.apply(after);
                    return newConflict(now, next).or(() -> ListenerChanges.objection(now, next));
                })
                .ifPresent(objection -> {
                    throw new ApiException(ErrorCode.INVALID_REQUEST, objection);
                });
    }

    /** Why settings that are each allowed do not go together. A conflict that was there before blocks no other change. */
    public static Optional<String> newConflict(BrokerSettings before, BrokerSettings after) {
        List<String> known = conflicts(before.values()).toList();
        return conflicts(after.values())
                .filter(conflict -> !known.contains(conflict))
                .findFirst();
    }

    private static Stream<String> conflicts(ResolvedSettings values) {
        return Stream.of(
                        values.requireAtMost(
                                RetentionSettings.MIN_COMPACTION_LAG_MS, RetentionSettings.MAX_COMPACTION_LAG_MS),
                        ConnectionSettings.objection(values),
                        GroupBounds.ofDefaults(values).findFirst(),
                        cleanerMemory(values))
                .flatMap(Optional::stream);
    }

    private static Optional<String> cleanerMemory(ResolvedSettings values) {
        long bytes = values.get(RetentionSettings.CLEANER_DEDUPE_BUFFER_BYTES);
        int threads = Math.max(1, values.get(RetentionSettings.CLEANER_THREADS));
        return bytes / threads > CLEANER_THREAD_BYTES
                ? Optional.empty()
                : Optional.of(
                        "log.cleaner.dedupe.buffer.size is %d, but it must have more than 1 MiB for each of the %d log.cleaner.threads."
                                .formatted(bytes, threads));
    }

    /** Kafka's own bounds: a running Kafka broker would drop all the stored settings for a value outside them. */
    private static Optional<String> threadsObjection(Map.Entry<String, String> entry, BrokerSettings now) {
        Setting<Integer> setting = THREAD_COUNTS.stream()
                .filter(count -> count.name().equals(entry.getKey()))
                .findFirst()
                .orElse(null);
        if (setting == null) {
            return Optional.empty();
        }
        SettingKey<Integer> key = setting.key();
        int threadsNow = now.get(setting);
        int wanted = key.read(entry.getValue());
        int least = Math.max(1, threadsNow / 2);
        long most = Math.max(1, 2L * threadsNow);
        return wanted >= least && wanted <= most
                ? Optional.empty()
                : Optional.of(
                        "%s can go from %d to between %d and %d on a running broker, but not to %d. Change it in steps."
                                .formatted(key.name(), threadsNow, least, most, wanted));
    }

    /** Neither Kafka nor another broker is sure to have any other class. */
    private static Optional<String> reportersObjection(Map.Entry<String, String> entry, BrokerSettings now) {
        Setting<List<String>> setting = PluginSettings.METRIC_REPORTERS;
        if (!entry.getKey().equals(setting.name())) {
            return Optional.empty();
        }
        return setting.key().read(entry.getValue()).stream()
                .filter(name -> !name.equals(PluginSettings.JMX_REPORTER)
                        && !now.get(setting).contains(name)
                        && !now.withoutStored().get(setting).contains(name))
                .findFirst()
                .map(name ->
                        "metric.reporters names %s, which this broker's server.properties does not. Name it there first, and restart the broker."
                                .formatted(Quoting.quote(name)));
    }

    private static Optional<String> objection(String name, String text) {
        SettingKey<?> key = SettingCatalog.brokerKey(name).orElse(null);
        if (key == null) {
            return Optional.of("Cannot set %s: %s".formatted(Quoting.quote(name), IgnoredKeys.whyUndeclared(name)));
        }
        if (TlsSettings.namesStore(name) && ListenerKey.parse(name).isEmpty()) {
            return Optional.of(
                    "On a running broker, %s is set for one listener, as listener.name.NAME.%s.".formatted(name, name));
        }
        if (SettingCatalog.isChangeable(name)) {
            return ClientPlaceholders.objectionToPlain(name, text)
                    .or(() -> StoredForm.objection(SettingCatalog.ownerOf(name), key, text));
        }
        String cure = SettingCatalog.ownerOf(name)
                .changeableKey()
                .map(other -> "Set " + other.name() + " instead.")
                .orElse("Set it in the broker's server.properties, and restart the broker.");
        return Optional.of(name + " cannot change while a broker runs. " + cure);
    }
}
