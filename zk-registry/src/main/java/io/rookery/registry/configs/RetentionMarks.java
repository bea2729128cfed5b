package io.rookery.registry.configs;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.registry.BatchWriter;
import io.rookery.registry.Registry;
import io.rookery.registry.ZnodePaths;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletionStage;
import java.util.regex.Pattern;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Marks the brokers' settings nodes that have said how long records are kept. Most clusters have no such node at all, so
 * only the mark tells one that is lost from one that never was.
 */
public record RetentionMarks(Registry registry) {
    private static final Logger LOG = LoggerFactory.getLogger(RetentionMarks.class);
    private static final Pattern SETTING = Pattern.compile(
            "log\\.(retention\\..*|cleanup\\.policy|cleaner\\.(delete\\.retention|min\\.compaction\\.lag)\\.ms)");
    private static final Map<String, String> KEEP_EVERYTHING = Collections.unmodifiableMap(
            new TreeMap<>(Map.of("log.cleanup.policy", "", "log.retention.ms", "-1", "log.retention.bytes", "-1")));

    /** Marks the entity if these, its stored settings, call for that. */
    public CompletionStage<Void> note(ConfigEntity entity, Map<String, String> settings) {
        return settings.keySet().stream().anyMatch(SETTING.asMatchPredicate())
                ? BatchWriter.unfenced(registry)
                        .createMissing(List.of(ZnodePaths.ROOKERY, ZnodePaths.RETENTION_MARKS, path(entity)), "")
                : completedFuture(null);
    }

    /** What a broker, or the cluster, has in the place of a settings node that is missing. */
    CompletionStage<Map<String, String>> substitute(ConfigEntity entity) {
        return registry.read(path(entity)).thenApply(mark -> {
            if (mark.isEmpty()) {
                return Map.of();
            }
            LOG.warn(
                    "{} is missing from ZooKeeper, and may have set a retention. Topics with no cleanup.policy of their own, or no retention, keep every record until you set or unset {} with `rookery config`.",
                    entity.path(),
                    KEEP_EVERYTHING.keySet());
            return KEEP_EVERYTHING;
        });
    }

    private static String path(ConfigEntity entity) {
        return ZnodePaths.RETENTION_MARKS + "/" + entity.name();
    }
}
