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

    public CompletionStage<List<Finding>> findings() {
        try {
            return new DataReview(settings.locateLogs(disk), disk, registry, random).review();
        } catch (StartupException refusal) {
            return CompletableFuture.completedFuture(List.of(Finding.blocks(DIRECTORIES, refusal)));
        }
    }

    private CompletionStage<List<Finding>> review() {
        List<Finding> findings = new ArrayList<>();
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

    private LogDirectories inspect(List<Finding> findings) {
        try {
            LogDirectories directories = LogDirectories.inspect(disk, settings.logDirectories());
            findings.add(
                    directories.brokerId().isEmpty()
                            ? Finding.ignored(
                                    DIRECTORIES,
                                    "No broker has used %s, so this one would start empty. If it should have data, run the check on its machine, as its user."
                                            .formatted(settings.logDirectories()))
                            : Finding.works(
                                    DIRECTORIES,
                                    "The %d logs of broker %d open in place."
                                            .formatted(
                                                    directories.logCount(),
                                                    directories.brokerId().getAsInt())));
            directories
                    .foreign()
                    .forEach(path -> findings.add(Finding.ignored(
                            DIRECTORIES,
                            path + " is not a log, and is left as it is. Delete it if you do not need it.")));
            if (directories.strayCount() > 0) {
                findings.add(Finding.works(
                        DIRECTORIES,
                        "%d logs that were set aside stay as they are. `rookery stray list` will show them."
                                .formatted(directories.strayCount())));
            }
            return directories;
        } catch (StartupException refusal) {
            findings.add(Finding.blocks(DIRECTORIES, refusal));
            return LogDirectories.inspect(disk, List.of());
        }
    }

    private CompletionStage<List<Finding>> cluster() {
        return new ClusterStore(registry)
                .readClusterId()
                .thenCombine(
                        new TopicStore(registry).readNames(null),
                        (id, topics) -> id
                                .map(found -> Finding.works(
                                        "ZooKeeper",
                                        "Cluster %s is read in place, with its %d topics, settings, ACLs, users and quotas."
                                                .formatted(found, topics.size())))
                                .stream()
                                .toList());
    }

    private CompletionStage<List<Finding>> listeners(StartObstacles obstacles) {
        return obstacles
                .storedSettings()
                .thenApply(settings::with)
                .exceptionally(unreadable -> settings)
                .thenApply(inForce ->
                        Finding.refusalOf("listeners", () -> ListenerSecurity.inspect(inForce, disk, registry, random))
                                .stream()
                                .toList());
    }

    private CompletionStage<List<Finding>> storedSettings(StartObstacles obstacles) {
        return obstacles.storedSettings().thenApply(stored -> {
            List<String> missed = settings.with(stored).missedStoredSettings().stream()
                    .map(Quoting::quote)
                    .toList();
            Stream<Finding> problems = settings.with(stored).storedProblems().stream()
                    .map(problem -> Finding.ignored("stored settings", problem));
            Stream<Finding> withoutEffect = stored.withoutEffect().stream()
                    .filter(name -> !missed.contains(name))
                    .map(
                            name -> Finding.ignored(
                                    "stored settings",
                                    name
                                            + " is stored in ZooKeeper, and has no effect on Rookery. Leave it if you may go back to Kafka."));
            return Stream.concat(problems, withoutEffect).toList();
        });
    }

    private CompletionStage<List<Finding>> topicSettings() {
        var store = new ConfigStore(registry);
        return new TopicStore(registry)
                .readNames(null)
                .thenCompose(topics -> Stages.all(topics.stream()
                                .map(topic -> store.read(ConfigEntity.topic(topic)))
                                .toList())
                        .thenApply(overrides -> {
                            Map<String, List<String>> topicsBySetting = new TreeMap<>();
                            List<Finding> problems = new ArrayList<>();
                            for (int index = 0; index < topics.size(); index++) {
                                TopicSettings resolved = TopicSettings.resolve(settings, overrides.get(index));
                                for (String problem : resolved.problems()) {
                                    problems.add(Finding.ignored("topic " + topics.get(index), problem));
                                }
                                for (String name : resolved.notActedOn()) {
                                    topicsBySetting
                                            .computeIfAbsent(name, any -> new ArrayList<>())
                                            .add(topics.get(index));
                                }
                            }
                            Stream<Finding> withoutEffect = topicsBySetting.entrySet().stream()
                                    .map(entry -> Finding.ignored(
                                            entry.getKey(),
                                            "It has no effect on Rookery, and is set on %s. It stays stored, for Kafka."
                                                    .formatted(StartObstacles.some(entry.getValue()))));
                            return Stream.concat(problems.stream(), withoutEffect)
                                    .toList();
                        }));
    }

    private CompletionStage<List<Finding>> tokens() {
        return unused(
                ZnodePaths.DELEGATION_TOKENS,
                "delegation tokens",
                "Rookery lets nobody log in with one, and %d are stored. Give their users SCRAM passwords first.");
    }

    private CompletionStage<List<Finding>> addressQuotas() {
        return unused(
                ZnodePaths.ADDRESS_QUOTAS,
                "connection rate quotas",
                "Rookery does not limit the rate of connections, which is set for %d addresses. Use max.connections.per.ip.");
    }

    private CompletionStage<List<Finding>> oldConsumers() {
        return unused(
                ZnodePaths.OLD_CONSUMERS,
                "offsets in ZooKeeper",
                "Rookery does not serve the offsets that %d groups keep there. If a group asks a broker for them, have it commit with OffsetCommit 1 or later first.");
    }

    private CompletionStage<List<Finding>> unused(String parent, String subject, String text) {
        return registry.children(parent)
                .thenApply(names ->
                        names.isEmpty() ? List.of() : List.of(Finding.ignored(subject, text.formatted(names.size()))));
    }
}
