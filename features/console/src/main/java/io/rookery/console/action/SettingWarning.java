package io.rookery.console.action;

import static java.util.concurrent.CompletableFuture.completedFuture;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletionStage;
import java.util.function.LongFunction;

/** Says how a change of a topic's settings can cost records. A value that is not known counts as the worst. */
record SettingWarning(Map<String, String> before, Map<String, String> after) {
    /** How many records are past a retention, and whether every partition has been counted. */
    record Older(long records, boolean isComplete) {
        String sentence() {
            return isComplete && records == 0
                    ? "None is that old now."
                    : String.format(
                            Locale.ROOT,
                            "%s %,d %s that old now.",
                            isComplete ? "About" : "At least",
                            records,
                            records == 1 ? "is" : "are");
        }
    }

    /** The function counts the records that are older than so many milliseconds. */
    CompletionStage<Optional<String>> explain(LongFunction<CompletionStage<Older>> countOlder) {
        List<String> warnings = new ArrayList<>();
        if (gains("compact")) {
            warnings.add("Compaction will delete all but the latest record of each key.");
        }
        if (isUnclean(after) && !isUnclean(before)) {
            warnings.add("A replica that lacks acknowledged records may become the leader, and they are then lost.");
        }
        if (isTiered(before) && !isTiered(after)) {
            warnings.add("The records that are only in remote storage will be deleted.");
        }
        if (tightens("retention.bytes")) {
            warnings.add("The oldest records of each partition will be deleted, until it fits retention.bytes.");
        }
        if (!tightens("retention.ms")) {
            return completedFuture(join(warnings));
        }
        return countOlder.apply(limit(after, "retention.ms")).thenApply(older -> {
            warnings.add("Records will be deleted once they are older than retention.ms. " + older.sentence());
            return join(warnings);
        });
    }

    private boolean tightens(String retention) {
        return has(after, "delete")
                && limit(after, retention) < (has(before, "delete") ? limit(before, retention) : Long.MAX_VALUE);
    }

    private boolean gains(String policy) {
        return has(after, policy) && !has(before, policy);
    }

    private static boolean has(Map<String, String> settings, String policy) {
        String policies = settings.get("cleanup.policy");
        return policies == null || policies.contains(policy);
    }

    private static boolean isTiered(Map<String, String> settings) {
        return "true".equalsIgnoreCase(settings.get("remote.storage.enable"));
    }

    private static boolean isUnclean(Map<String, String> settings) {
        return "true".equalsIgnoreCase(settings.get("unclean.leader.election.enable"));
    }

    private static long limit(Map<String, String> settings, String name) {
        String value = settings.get(name);
        long limit = value == null ? 0 : Long.parseLong(value.strip());
        return limit < 0 ? Long.MAX_VALUE : limit;
    }

    private static Optional<String> join(List<String> warnings) {
        return warnings.isEmpty() ? Optional.empty() : Optional.of(String.join(" ", warnings));
    }
}
