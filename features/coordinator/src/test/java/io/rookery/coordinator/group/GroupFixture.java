package io.rookery.coordinator.group;

import static org.assertj.core.api.Assertions.assertThat;

import io.rookery.coordinator.FakeLog;
import io.rookery.coordinator.FakeTopics;
import io.rookery.coordinator.GroupClient;
import io.rookery.coordinator.GroupConfig;
import io.rookery.coordinator.TopicMetadata;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.Uuid;
import io.rookery.protocol.message.ConsumerGroupDescribeRequest;
import io.rookery.protocol.message.ConsumerGroupDescribeResponse;
import io.rookery.protocol.message.DeleteGroupsRequest;
import io.rookery.protocol.message.DescribeGroupsRequest;
import io.rookery.protocol.message.DescribeGroupsResponse;
import io.rookery.protocol.message.ListGroupsRequest;
import io.rookery.protocol.message.ListGroupsResponse;
import io.rookery.protocol.message.OffsetCommitRequest;
import io.rookery.protocol.message.OffsetFetchRequest;
import io.rookery.protocol.message.OffsetFetchResponse;
import io.rookery.protocol.records.Codec;
import io.rookery.protocol.records.Compression;
import io.rookery.runtime.Environment;
import io.rookery.runtime.Scheduler;
import io.rookery.runtime.Simulation;
import io.rookery.settings.BrokerSettings;
import io.rookery.settings.ResolvedGroupSettings;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;

/** A coordinator that leads a one-partition offsets topic, with the topic "orders" of four partitions. */
final class GroupFixture {
    static final String GROUP = "billing";
    static final int SESSION_MILLIS = 10_000;
    static final int REBALANCE_MILLIS = 30_000;
    static final long RETENTION_MILLIS = 600_000;
    static final long RETENTION_CHECK_MILLIS = 60_000;

    final Simulation simulation;
    final FakeLog log = new FakeLog();
    GroupCoordinator coordinator;
    FakeTopics topics = FakeTopics.NONE;
    boolean consumerProtocolIsOn = true;
    int initialDelayMillis;
    int maxSize = Integer.MAX_VALUE;
    long maxBytes = Long.MAX_VALUE;
    ResolvedGroupSettings settings = settingsWith(Map.of());
    int leaderEpoch;
    private Scheduler scheduler;

    GroupFixture(long seed) {
        simulation = new Simulation(seed);
        scheduler = simulation.newScheduler();
        failOver();
        setTopic("__consumer_offsets", 1);
        setTopic("orders", 4);
    }

    /** A group's own, over a broker's that assigns without a wait. */
    static ResolvedGroupSettings settingsWith(Map<String, String> own) {
        var broker = BrokerSettings.of(Map.of(
                "zookeeper.connect", "localhost:2181",
                "group.consumer.min.session.timeout.ms", "1000",
                "group.consumer.session.timeout.ms", String.valueOf(SESSION_MILLIS),
                "group.consumer.min.heartbeat.interval.ms", "500",
                "group.consumer.heartbeat.interval.ms", "500",
                "group.consumer.assignment.interval.ms", "0"));
        return ResolvedGroupSettings.resolve(broker, own);
    }

    static GroupClient client(int version) {
        return new GroupClient("app", "/127.0.0.1", version, GroupClient.ALL_TOPICS);
    }

    /** The answer, which must have come already. */
    static <T> T now(CompletionStage<T> answer) {
        assertThat(answer.toCompletableFuture()).isDone();
        return answer.toCompletableFuture().join();
    }

    /** Another broker, with the settings as they are now, takes over the log and loads it. */
    void failOver() {
        elect();
        simulation.runReady();
    }

    /** As {@link #failOver}, but the loading has not run yet. */
    void elect() {
        if (coordinator != null) {
            coordinator.close();
        }
        scheduler.close();
        scheduler = simulation.newScheduler();
        var config = new GroupConfig(
                GroupConfig.Offsets.builder()
                        .maxMetadataLength(10)
                        .retentionMillis(RETENTION_MILLIS)
                        .retentionCheckMillis(RETENTION_CHECK_MILLIS)
                        .loadChunkBytes(4096)
                        .compression(Compression.of(Codec.NONE))
                        .build(),
                GroupConfig.Classic.builder()
                        .minSessionMillis(1000)
                        .maxSessionMillis(60_000)
                        .initialDelayMillis(initialDelayMillis)
                        .maxSize(maxSize)
                        .build(),
                new GroupConfig.Consumer(maxSize, List.of("uniform", "range")),
                maxBytes);
        coordinator = new GroupCoordinator(
                config,
                groupId -> settings,
                partition -> log,
                () -> consumerProtocolIsOn,
                new Environment(simulation, scheduler, simulation.random()));
        coordinator.topicsChanged(topics);
        coordinator.roles().elected(0, ++leaderEpoch);
    }

    /** Creates the topic, or grows it. */
    void setTopic(String name, int partitions) {
        Uuid id = topics.named(name).map(TopicMetadata::id).orElseGet(() -> Uuid.random(simulation.random()));
        topics = topics.with(new TopicMetadata(name, id, partitions));
        coordinator.topicsChanged(topics);
    }

    void deleteTopic(String name) {
        topics = topics.without(name);
        coordinator.topicsChanged(topics);
        coordinator.topicsDeleted(Set.of(name));
        simulation.runReady();
    }

    /** Lets time pass, with something done every second. */
    void pass(long millis, Runnable everySecond) {
        for (long left = millis; left > 0; left -= 1000) {
            everySecond.run();
            simulation.runFor(Math.min(left, 1000));
        }
    }

    static OffsetCommitRequest.Builder commitOf(String topic, int partition, long offset) {
        var position = OffsetCommitRequest.Partition.builder()
                .partitionIndex(partition)
                .committedOffset(offset);
        return OffsetCommitRequest.builder()
                .groupId(GROUP)
                .topics(List.of(new OffsetCommitRequest.Topic(topic, Uuid.ZERO, List.of(position.build()))));
    }

    /** The outcome for the request's first partition. */
    CompletableFuture<ErrorCode> send(OffsetCommitRequest.Builder commit) {
        return coordinator
                .offsetCommit(client(9), commit.build())
                .thenApply(
                        response -> response.topics().get(0).partitions().get(0).errorCode())
                .toCompletableFuture();
    }

    /** From a client that is not a member. */
    ErrorCode commit(String topic, int partition, long offset) {
        return now(send(commitOf(topic, partition, offset)));
    }

    OffsetFetchResponse fetchAll() {
        var request = OffsetFetchRequest.builder().groupId(GROUP).topics(null);
        return now(coordinator.offsetFetch(client(7), request.build()));
    }

    /** Each as "topic-partition@offset". */
    List<String> committed() {
        OffsetFetchResponse response = fetchAll();
        assertThat(response.errorCode()).isEqualTo(ErrorCode.NONE);
        return response.topics().stream()
                .flatMap(topic -> topic.partitions().stream()
                        .map(each -> topic.name() + "-" + each.partitionIndex() + "@" + each.committedOffset()))
                .sorted()
                .toList();
    }

    DescribeGroupsResponse.Group describe() {
        return now(coordinator.describeGroups(new DescribeGroupsRequest(List.of(GROUP), false)))
                .groups()
                .get(0);
    }

    ConsumerGroupDescribeResponse.Group describeInFull() {
        var request = new ConsumerGroupDescribeRequest(List.of(GROUP), false);
        return now(coordinator.consumerGroupDescribe(request)).groups().get(0);
    }

    String state() {
        return describe().groupState();
    }

    List<String> memberIds() {
        return describe().members().stream()
                .map(DescribeGroupsResponse.Member::memberId)
                .toList();
    }

    List<ListGroupsResponse.Group> list() {
        return now(coordinator.listGroups(ListGroupsRequest.DEFAULT)).groups();
    }

    CompletableFuture<ErrorCode> deleteGroup() {
        return coordinator
                .deleteGroups(new DeleteGroupsRequest(List.of(GROUP)))
                .thenApply(response -> response.results().get(0).errorCode())
                .toCompletableFuture();
    }
}
