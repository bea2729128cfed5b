package io.rookery.broker.takeover;

import io.rookery.log.recovery.LogDirectories;
import io.rookery.registry.Registry;
import io.rookery.registry.ZnodePaths;
import io.rookery.registry.cluster.ClusterStore;
import io.rookery.registry.configs.ConfigEntity;
import io.rookery.registry.configs.ConfigStore;
import io.rookery.registry.topics.TopicStore;
import io.rookery.runtime.Disk;
import io.rookery.runtime.Quoting;
import io.rookery.runtime.Stages;
import io.rookery.runtime.StartupException;
import io.rookery.security.login.ListenerSecurity;
import io.rookery.settings.BrokerSettings;
import io.rookery.settings.DelegationTokenSettings;
import io.rookery.settings.TopicSettings;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.random.RandomGenerator;
import java.util.stream.Stream;

/** What a broker would make of its directories, its key stores and ZooKeeper. Kafka may be running on them; nothing is changed. */
public record DataReview(BrokerSettings settings, Disk disk, Registry registry, RandomGenerator random) {
    private static final String DIRECTORIES = "log.dirs";

    public CompletionStage<List<TakeoverFinding>> findings() {
        try {
            return new DataReview(settings.locateLogs(disk), disk, registry, random).review();
        } catch (StartupException refusal) {
            return CompletableFuture.completedFuture(List.of(TakeoverFinding.blocks(DIRECTORIES, refusal)));
        }
    }

    private CompletionStage<List<TakeoverFinding>> review() {
        List<TakeoverFinding> findings = new ArrayList<>();
        var obstacles = new StartObstacles(settings, inspect(findings), registry);
        return obstacles.find().thenCompose(found -> {
            findings.addAll(found);
            return Stages.all(Stream.of(
                                    listeners(obstacles),
                                    cluster(),
                                    storedSettings(obstacles),
                                    topicSettings(),
                                    new TopicReview(registry).withoutIds(),
                                    new TopicReview(registry).withoutSettings(),
                                    tokens(),
                                    addressQuotas(),
                                    oldConsumers())
                            // A node that cannot be read is among the obstacles, if it matters.
                            .map(review -> review.exceptionally(unreadable -> List.of()))
                            .toList())
                    .thenApply(rest -> Stream.concat(
                                    findings.stream(), rest.stream().flatMap(List::stream))
                            .toList());
        });
    }

    private LogDirectories inspect(List<TakeoverFinding> findings) {
        try {
            LogDirectories directories = LogDirectories.inspect(disk, settings.logDirectories());
            findings.add(
                    directories.brokerId().isEmpty()
                            ? TakeoverFinding.ignored(
                                    DIRECTORIES,
                                    "No broker has used %s, so this one would start empty. If it should have data, run the check on its machine, as its user."
                                            .formatted(settings.logDirectories()))
                            : TakeoverFinding.works(
                                    DIRECTORIES,
                                    "The %d logs of broker %d open in place."
                                            .formatted(
                                                    directories.logCount(),
                                                    directories.brokerId().getAsInt())));
            directories
                    .foreign()
                    .forEach(path -> findings.add(TakeoverFinding.ignored(
                            DIRECTORIES,
                            path + " is not a log, and is left as it is. Delete it if you do not need it.")));
            if (directories.strayCount() > 0) {
                findings.add(TakeoverFinding.works(
                        DIRECTORIES,
                        "%d logs that were set aside stay as they are. `rookery stray list` will show them."
                                .formatted(directories.strayCount())));
            }
            return directories;
        } catch (StartupException refusal) {
            findings.add(TakeoverFinding.blocks(DIRECTORIES, refusal));
            return LogDirectories.inspect(disk, List.of());
        }
    }

    private CompletionStage<List<TakeoverFinding>> cluster() {
        return new ClusterStore(registry)
                .readClusterId()
                .thenCombine(
                        new TopicStore(registry).readNames(null),
                        (id, topics) -> id
                                .map(found -> TakeoverFinding.works(
                                        "ZooKeeper",
                                        "Cluster %s is read in place, with its %d topics, settings, ACLs, users and quotas."
                                                .formatted(found, topics.size())))
                                .stream()
                                .toList());
    }

    private CompletionStage<List<TakeoverFinding>> listeners(StartObstacles obstacles) {
        return obstacles
                .storedSettings()
                .thenApply(settings::with)
                .exceptionally(unreadable -> settings)
                .thenApply(inForce -> Stream.concat(
                                TakeoverFinding.refusalOf(
                                        "listeners", () -> ListenerSecurity.inspect(inForce, disk, registry, random))
                                        .stream(),
                                PluginReview.ofStored(inForce).stream())
                        .toList());
    }

    private CompletionStage<List<TakeoverFinding>> storedSettings(StartObstacles obstacles) {
        return obstacles.storedSettings().thenApply(stored -> {
            List<String> missed = settings.with(stored).missedStoredSettings().stream()
                    .map(Quoting::quote)
                    .toList();
            Stream<TakeoverFinding> problems = settings.with(stored).storedProblems().stream()
                    .map(problem -> TakeoverFinding.ignored("stored settings", problem));
            Stream<TakeoverFinding> withoutEffect = stored.withoutEffect().stream()
                    .filter(name -> !missed.contains(name))
                    .map(
                            name -> TakeoverFinding.ignored(
                                    "stored settings",
                                    name
                                            + " is stored in ZooKeeper, and has no effect on Rookery. Leave it if you may go back to Kafka."));
            return Stream.concat(problems, withoutEffect).toList();
        });
    }

    private CompletionStage<List<TakeoverFinding>> topicSettings() {
        var store = new ConfigStore(registry);
        return new TopicStore(registry)
                .readNames(null)
                .thenCompose(topics -> Stages.all(topics.stream()
                                .map(topic -> store.read(ConfigEntity.topic(topic)))
                                .toList())
                        .thenApply(overrides -> {
                            Map<String, List<String>> topicsBySetting = new TreeMap<>();
                            List<TakeoverFinding> problems = new ArrayList<>();
                            for (int index = 0; index < topics.size(); index++) {
                                TopicSettings resolved = TopicSettings.resolve(settings, overrides.get(index));
                                for (String problem : resolved.problems()) {
                                    problems.add(TakeoverFinding.ignored("topic " + topics.get(index), problem));
                                }
                                for (String name : resolved.notActedOn()) {
                                    topicsBySetting
                                            .computeIfAbsent(name, any -> new ArrayList<>())
                                            .add(topics.get(index));
                                }
                            }
                            Stream<TakeoverFinding> withoutEffect = topicsBySetting.entrySet().stream()
                                    .map(entry -> TakeoverFinding.ignored(
                                            entry.getKey(),
                                            "It has no effect on Rookery, and is set on %s. It stays stored, for Kafka."
                                                    .formatted(StartObstacles.some(entry.getValue()))));
                            return Stream.concat(problems.stream(), withoutEffect)
                                    .toList();
                        }));
    }

    private CompletionStage<List<TakeoverFinding>> tokens() {
        String subject = "delegation tokens";
        if (settings.get(DelegationTokenSettings.SECRET).isEmpty()) {
            return unused(
                    ZnodePaths.DELEGATION_TOKENS,
                    subject,
                    "Nobody can log in with the %d that are stored, since the file has no delegation.token.secret.key. Set it as on the other brokers.");
        }
        return registry.children(ZnodePaths.DELEGATION_TOKENS)
                .thenApply(ids -> List.of(
                        TakeoverFinding.works(subject, "The %d that are stored go on working.".formatted(ids.size()))));
    }

    private CompletionStage<List<TakeoverFinding>> addressQuotas() {
        return unused(
                ZnodePaths.ADDRESS_QUOTAS,
                "connection rate quotas",
                "Rookery does not limit the rate of connections, which is set for %d addresses. Use max.connections.per.ip.");
    }

    private CompletionStage<List<TakeoverFinding>> oldConsumers() {
        return unused(
                ZnodePaths.OLD_CONSUMERS,
                "offsets in ZooKeeper",
                "Rookery does not serve the offsets that %d groups keep there. If a group asks a broker for them, have it commit with OffsetCommit 1 or later first.");
    }

    private CompletionStage<List<TakeoverFinding>> unused(String parent, String subject, String text) {
        return registry.children(parent)
                .thenApply(names -> names.isEmpty()
                        ? List.of()
                        : List.of(TakeoverFinding.ignored(subject, text.formatted(names.size()))));
    }
}
