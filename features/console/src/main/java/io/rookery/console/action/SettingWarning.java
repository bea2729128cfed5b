package io.rookery.console.action;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.runtime.Quoting;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletionStage;
import java.util.function.LongFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Says how a change of a topic's settings can cost records. A value that is not known counts as the worst. */
record SettingWarning(Map<String, String> before, Map<String, String> after) {
    private static final String EXPIRY = "rookery.record.ttl.enable";
    private static final String TTL = "rookery.record.ttl.ms";
    private static final Pattern DISCARD = Pattern.compile("(rookery\\.route\\.(.+))\\.discard\\.backlog");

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
        if (turnsOn("unclean.leader.election.enable")) {
            warnings.add("A replica that lacks acknowledged records may become the leader, and they are then lost.");
        }
        if (isOn(before, "remote.storage.enable") && !isOn(after, "remote.storage.enable")) {
            warnings.add("The records that are only in remote storage will be deleted.");
        }
        if (isOn(after, EXPIRY) && (turnsOn(EXPIRY) || limit(after, TTL) < limit(before, TTL))) {
            warnings.add(
                    "No consumer, queue or route will get a record that has expired, even if it is stored already.");
        }
        Stream.concat(before.keySet().stream(), after.keySet().stream())
                .distinct()
                .sorted()
                .map(this::routeWarning)
                .flatMap(Optional::stream)
                .forEach(warnings::add);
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

    // Without this setting, the broker itself refuses whatever would lose a route's backlog.
    private Optional<String> routeWarning(String name) {
        Matcher discard = DISCARD.matcher(name);
        if (!discard.matches()) {
            return Optional.empty();
        }
        String route = Quoting.quote(discard.group(2));
        String target = discard.group(1) + ".to";
        if (isOn(before, name) && before.get(target) != null && after.get(target) == null) {
            return Optional.of("Route %s will be removed, and never copy what it still owes.".formatted(route));
        }
        return turnsOn(name)
                ? Optional.of("Requests may then delete records that route %s has yet to copy.".formatted(route))
                : Optional.empty();
    }

    private boolean turnsOn(String name) {
        return isOn(after, name) && !isOn(before, name);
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

    private static boolean isOn(Map<String, String> settings, String name) {
        return "true".equalsIgnoreCase(settings.get(name));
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
