package io.rookery.cli.topic;

import io.rookery.cli.client.AdminConnection;
import io.rookery.cli.client.ClusterOptions;
import io.rookery.cli.console.ByteSize;
import io.rookery.cli.console.CommandException;
import io.rookery.cli.console.Console;
import io.rookery.cli.console.Json;
import io.rookery.cli.console.OptionBounds;
import io.rookery.cli.console.Table;
import io.rookery.cli.console.Words;
import io.rookery.tiering.layout.RemoteHead;
import io.rookery.tiering.restore.BucketCatalog;
import io.rookery.tiering.restore.BucketTopic;
import io.rookery.tiering.restore.RestoredSettings;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(
        name = "restore",
        header = "Bring a tiered topic back from remote storage, also into a new cluster.",
        description =
                "It creates the topic with its old settings and offsets, and copies the uploaded records within the store, which must be the one that the brokers use. The old objects stay as they are. If it is interrupted, run it again. Without a name, it lists the topics in the store, and needs no cluster.",
        footer = {"%nExample:", "  rookery topic restore orders --broker-config server.properties"})
final class TopicRestoreCommand implements Runnable {
    @Spec
    CommandSpec command;

    @Mixin
    ClusterOptions cluster;

    @Mixin
    RemoteStorageOptions storage;

    @Mixin
    Console console;

    @Parameters(paramLabel = "NAME", arity = "0..1", description = "The topic in the store.")
    Optional<String> name = Optional.empty();

    @Option(names = "--topic-id", paramLabel = "ID", description = "Which one, if the store has several of that name.")
    Optional<String> topicId = Optional.empty();

    @Option(names = "--as", paramLabel = "NAME", description = "Another name for the new topic.")
    Optional<String> newName = Optional.empty();

    @Option(names = "--replication-factor", paramLabel = "N", description = "Default: the old topic's")
    Optional<Integer> replicationFactor = Optional.empty();

    @Option(
            names = "--config",
            paramLabel = "KEY=VALUE",
            description = "A topic setting that wins over the stored one. Repeatable.")
    Map<String, String> settings = new LinkedHashMap<>();

    @Option(names = "--dry-run", description = "Show the offsets that would come back, and change nothing.")
    boolean dryRun;

    @Override
    public void run() {
        replicationFactor.ifPresent(
                count -> OptionBounds.require(command, "--replication-factor", count, 1, Short.MAX_VALUE));
        try (RemoteStorageOptions.Session session = storage.open(console)) {
            List<BucketTopic> found = session
                    .await(
                            new BucketCatalog(
                                            session.store(), session.scheduler().workers())
                                    .find(name),
                            "read remote storage")
                    .stream()
                    .filter(topic -> topicId.map(topic.topicId()::equals).orElse(true))
                    .toList();
            if (name.isEmpty()) {
                console.show(table(found));
            } else if (dryRun) {
                show(choose(found), "Would restore");
            } else {
                restore(session, found, newName.orElse(name.get()));
            }
        }
    }

    private void restore(RemoteStorageOptions.Session session, List<BucketTopic> found, String target) {
        try (AdminConnection connection = cluster.connect()) {
            var restore = new TopicRestore(connection, session, console, target);
            BucketTopic source = choose(restore.candidatesAmong(found));
            Map<String, String> own = new TreeMap<>(source.description().settings());
            own.putAll(settings);
            restore.run(
                    source,
                    RestoredSettings.of(own),
                    replicationFactor.orElse(source.description().replicationFactor()));
            show(source, "Restored");
        }
    }

    private BucketTopic choose(List<BucketTopic> found) {
        if (found.isEmpty()) {
            throw new CommandException(
                    "Remote storage has no topic '%s'%s. 'rookery topic restore' without a name lists what it has."
                            .formatted(
                                    name.orElseThrow(),
                                    topicId.map(id -> " with the id " + id).orElse("")));
        }
        if (found.size() > 1) {
            console.tell(table(found));
            throw new CommandException("Remote storage has %d topics named '%s'. Choose one with --topic-id: %s."
                    .formatted(
                            found.size(),
                            name.orElseThrow(),
                            Words.some(found.stream().map(BucketTopic::topicId).toList())));
        }
        return found.get(0);
    }

    private void show(BucketTopic source, String verb) {
        var table = new Table("PARTITION", "START", "END", "SIZE");
        for (int partition = 0; partition < source.partitions(); partition++) {
            RemoteHead head = source.heads().get(partition);
            if (head == null) {
                console.note("Remote storage has no head for partition %d, so it begins empty.".formatted(partition));
                table.add(partition, 0, 0, new ByteSize(0));
            } else {
                table.add(
                        partition,
                        head.range().startOffset(),
                        head.range().endOffset(),
                        new ByteSize(head.manifest().bytes()));
            }
        }
        String target = newName.or(() -> name).orElseThrow();
        console.show(
                Json.object(
                        "name",
                        target,
                        "source_cluster_id",
                        source.clusterId(),
                        "source_topic_id",
                        source.topicId(),
                        "partitions",
                        table),
                table,
                "%s topic %s from cluster %s.".formatted(verb, target, source.clusterId()));
    }

    private static Table table(List<BucketTopic> topics) {
        var table = new Table("NAME", "TOPIC-ID", "CLUSTER-ID", "PARTITIONS", "SIZE", "CHANGED");
        topics.forEach(topic -> table.add(
                topic.description().name(),
                topic.topicId(),
                topic.clusterId(),
                topic.partitions(),
                new ByteSize(topic.bytes()),
                topic.changed().toString()));
        return table;
    }
}
