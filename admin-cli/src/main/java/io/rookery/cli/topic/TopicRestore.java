package io.rookery.cli.topic;

import static java.util.Objects.requireNonNull;

import io.rookery.cli.client.AdminConnection;
import io.rookery.cli.client.ConfigCalls;
import io.rookery.cli.console.CommandException;
import io.rookery.cli.console.Console;
import io.rookery.cli.console.Words;
import io.rookery.protocol.Uuid;
import io.rookery.tiering.layout.PartitionFolder;
import io.rookery.tiering.policy.TieringSettings;
import io.rookery.tiering.restore.BucketTopic;
import io.rookery.tiering.restore.RestoredSettings;
import io.rookery.tiering.restore.TopicCopy;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.RetriableException;

/** Takes a new topic through the steps of a restore. Each can be taken again, so a second run finishes the first. */
final class TopicRestore {
    private static final Duration PATIENCE = Duration.ofMinutes(1);
    private static final long POLL_NANOS = 100_000_000;

    private final AdminConnection connection;
    private final RemoteStorageOptions.Session session;
    private final Console console;
    private final String name;
    private final String clusterId;
    /** The folder of the topic that an earlier run has created. */
    private final Optional<String> begun;

    TopicRestore(AdminConnection connection, RemoteStorageOptions.Session session, Console console, String name) {
        this.connection = connection;
        this.session = session;
        this.console = console;
        this.name = name;
        clusterId = connection.await(connection.admin().describeCluster().clusterId(), "read the cluster's id");
        begun = connection.describe(List.of(name)).findFirst().map(topic -> folderOf(topic.topicId()));
        if (begun.isPresent() && !awaitsRestore()) {
            throw new CommandException(
                    "Topic '%s' exists, and a restore would not add to it. Give another name with --as."
                            .formatted(name));
        }
    }

    /** A restore that has begun goes on from the same source. */
    List<BucketTopic> candidatesAmong(List<BucketTopic> found) {
        Optional<String> source = begun.flatMap(
                folder -> session.await(TopicCopy.sourceOf(session.store(), folder), "read remote storage"));
        List<BucketTopic> candidates = found.stream()
                .filter(topic -> source.map(topic.prefix()::equals).orElse(!begun.equals(Optional.of(topic.prefix()))))
                .toList();
        if (source.isPresent() && candidates.isEmpty()) {
            throw new CommandException(
                    "Topic '%s' is being restored from %s. Name that topic, or delete this one first."
                            .formatted(name, source.get()));
        }
        return candidates;
    }

    void run(BucketTopic source, RestoredSettings settings, int replicationFactor) {
        if (begun.isPresent() && connection.partitions(name, List.of()).size() != source.partitions()) {
            throw new CommandException(
                    "Topic '%s' does not have the %s of its source. Delete it, and run the command again."
                            .formatted(name, Words.count(source.partitions(), "partition")));
        }
        var copy = new TopicCopy(
                session.store(), source, begun.orElseGet(() -> create(source, settings, replicationFactor)));
        session.await(copy.begin(), "write to remote storage");
        for (int partition = 0; partition < source.partitions(); partition++) {
            console.progress("Copying partition %d of %d.".formatted(partition + 1, source.partitions()));
            session.await(
                    copy.copy(partition),
                    "copy partition %d, so run the command again once this is mended".formatted(partition));
        }
        awaitLeaders(source);
        List<AlterConfigOp> changes = new ArrayList<>(set(settings.afterCopy()));
        changes.add(ConfigCalls.unset(TieringSettings.RESTORE.name()));
        change(changes);
        if (settings.lacksRetention()) {
            console.note(
                    "The old topic had no retention.ms of its own, so this one keeps its records for ever until you set one.");
        }
        addRoutes(settings.routes());
    }

    private String create(BucketTopic source, RestoredSettings settings, int replicationFactor) {
        NewTopic topic =
                new NewTopic(name, source.partitions(), (short) replicationFactor).configs(settings.atCreation());
        return folderOf(connection.await(
                connection.admin().createTopics(List.of(topic)).topicId(name), "create topic '" + name + "'"));
    }

    private void awaitLeaders(BucketTopic source) {
        Map<TopicPartition, OffsetSpec> ends = IntStream.range(0, source.partitions())
                .boxed()
                .collect(Collectors.toMap(
                        partition -> new TopicPartition(name, partition), partition -> OffsetSpec.latest()));
        long deadline = System.nanoTime() + PATIENCE.toNanos();
        // Followers must have caught up too, before the high watermark shows the restored end.
        while (connection
                .awaitUnless(
                        RetriableException.class,
                        connection.admin().listOffsets(ends).all(),
                        "read the offsets of topic '" + name + "'")
                .filter(found -> source.heads().entrySet().stream()
                        .allMatch(head -> requireNonNull(found.get(new TopicPartition(name, head.getKey())))
                                        .offset()
                                >= head.getValue().range().endOffset()))
                .isEmpty()) {
            if (System.nanoTime() > deadline) {
                throw new CommandException(
                        "The records are copied, but the brokers do not serve them yet. Check that they use this very store, see 'rookery health', and run the command again.");
            }
            LockSupport.parkNanos(POLL_NANOS);
        }
    }

    private void addRoutes(Map<String, String> routes) {
        try {
            if (!routes.isEmpty()) {
                change(set(routes));
            }
        } catch (CommandException refused) {
            throw new CommandException(
                    "The records are restored, but not the routes. %s Add them with 'rookery topic alter': %s"
                            .formatted(refused.getMessage(), routes),
                    refused);
        }
    }

    private boolean awaitsRestore() {
        Config settings = new ConfigCalls(connection).read(ConfigCalls.topic(name));
        return Optional.ofNullable(settings.get(TieringSettings.RESTORE.name()))
                .filter(entry -> Boolean.parseBoolean(entry.value()))
                .isPresent();
    }

    private String folderOf(org.apache.kafka.common.Uuid id) {
        return PartitionFolder.topicPrefix(
                clusterId, name, new Uuid(id.getMostSignificantBits(), id.getLeastSignificantBits()));
    }

    private void change(List<AlterConfigOp> changes) {
        new ConfigCalls(connection).change(Map.of(ConfigCalls.topic(name), changes));
    }

    private static List<AlterConfigOp> set(Map<String, String> settings) {
        return settings.entrySet().stream()
                .map(setting -> ConfigCalls.set(setting.getKey(), setting.getValue()))
                .toList();
    }
}
