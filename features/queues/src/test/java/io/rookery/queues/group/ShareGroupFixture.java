package io.rookery.queues.group;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;

import io.rookery.api.metrics.MetricSink;
import io.rookery.coordinator.FakeLog;
import io.rookery.coordinator.FakeTopics;
import io.rookery.coordinator.GroupClient;
import io.rookery.coordinator.GroupConfig;
import io.rookery.coordinator.TopicMetadata;
import io.rookery.coordinator.format.TopicIdPartition;
import io.rookery.coordinator.group.GroupCoordinator;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.Uuid;
import io.rookery.protocol.message.DeleteGroupsRequest;
import io.rookery.protocol.message.OffsetCommitRequest;
import io.rookery.protocol.message.ShareGroupDescribeResponse;
import io.rookery.protocol.message.ShareGroupHeartbeatRequest;
import io.rookery.protocol.message.ShareGroupHeartbeatResponse;
import io.rookery.protocol.records.Codec;
import io.rookery.protocol.records.Compression;
import io.rookery.runtime.Environment;
import io.rookery.runtime.Scheduler;
import io.rookery.runtime.Simulation;
import io.rookery.settings.BrokerSettings;
import io.rookery.settings.ResolvedGroupSettings;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Consumer;

/** A coordinator that leads a one-partition offsets topic, with the topic "jobs" of two partitions. */
final class ShareGroupFixture implements SharePartitionStates {
    static final String GROUP = "workers";
    static final GroupClient CLIENT = new GroupClient("app", "/127.0.0.1", 9, GroupClient.ALL_TOPICS);

    final Simulation simulation = new Simulation(1);
    final FakeLog log = new FakeLog();
    /** Each call of a hook, as "start jobs-0", "start jobs-2 added" or "delete". */
    final List<String> calls = new ArrayList<>();
    /** What the call of that name returns. Any other succeeds at once. */
    final Map<String, CompletableFuture<?>> outcomes = new HashMap<>();

    GroupCoordinator coordinator;
    ShareGroupCoordinator shares;
    long maxBytes = Long.MAX_VALUE;
    private ResolvedGroupSettings settings;
    private FakeTopics topics = FakeTopics.NONE;
    private Scheduler scheduler = simulation.newScheduler();
    private int leaderEpoch;

    /** A share consumer that sends its topics only when it joins. */
    final class Member {
        final String id;
        List<String> subscription = List.of("jobs");
        int epoch;
        int intervalMillis;
        List<String> assigned = List.of();

        Member(String id) {
            this.id = id;
        }

        ShareGroupHeartbeatRequest.Builder request() {
            return ShareGroupHeartbeatRequest.builder()
                    .groupId(GROUP)
                    .memberId(id)
                    .memberEpoch(epoch)
                    .subscribedTopicNames(epoch == 0 ? subscription : null);
        }

        ErrorCode heartbeat() {
            return take(now(send(request())));
        }

        ErrorCode take(ShareGroupHeartbeatResponse response) {
            if (response.errorCode() == ErrorCode.NONE) {
                epoch = response.memberEpoch();
                intervalMillis = response.heartbeatIntervalMs();
            }
            if (response.assignment() != null) {
                assigned = response.assignment().topicPartitions().stream()
                        .flatMap(topic -> topic.partitions().stream()
                                .map(index -> nameOf(new TopicIdPartition(topic.topicId(), index))))
                        .sorted()
                        .toList();
            }
            return response.errorCode();
        }

        /** The first heartbeat has new partitions started, and the second gets them. */
        Member settle() {
            assertThat(List.of(heartbeat(), heartbeat())).containsOnly(ErrorCode.NONE);
            return this;
        }

        void leave() {
            assertThat(now(send(request().memberEpoch(-1))).memberEpoch()).isEqualTo(-1);
        }
    }

    ShareGroupFixture() {
        configure(Map.of());
        failOver();
        setTopic("__consumer_offsets", 1);
        setTopic("jobs", 2);
    }

    static <T> T now(CompletionStage<T> answer) {
        assertThat(answer.toCompletableFuture()).isDone();
        return answer.toCompletableFuture().join();
    }

    /** The group's own settings, over a broker's that assigns without a wait, to groups of up to five. */
    void configure(Map<String, String> own) {
        settings = ResolvedGroupSettings.resolve(
                BrokerSettings.of(Map.of(
                        "zookeeper.connect",
                        "localhost:2181",
                        "group.share.assignment.interval.ms",
                        "0",
                        "group.share.max.size",
                        "5")),
                own);
    }

    void failOver() {
        if (coordinator != null) {
            coordinator.close();
        }
        scheduler.close();
        scheduler = simulation.newScheduler();
        var config = new GroupConfig(
                new GroupConfig.Offsets(10, 600_000, 60_000, 4096, Compression.of(Codec.NONE)),
                new GroupConfig.Classic(1000, 60_000, 0, 100),
                new GroupConfig.Consumer(100, List.of("uniform")),
                maxBytes);
        coordinator = new GroupCoordinator(
                config,
                groupId -> settings,
                partition -> log,
                () -> true,
                new Environment(simulation, scheduler, simulation.random()));
        shares = new ShareGroupCoordinator(coordinator, this);
        coordinator.topicsChanged(topics);
        coordinator.roles().elected(0, ++leaderEpoch);
        simulation.runReady();
    }

    /** Creates the topic, or grows it. */
    Uuid setTopic(String name, int partitions) {
        Uuid id = topics.named(name).map(TopicMetadata::id).orElseGet(() -> Uuid.random(simulation.random()));
        topics = topics.with(new TopicMetadata(name, id, partitions));
        coordinator.topicsChanged(topics);
        return id;
    }

    void deleteTopic(String name) {
        topics = topics.without(name);
        coordinator.topicsChanged(topics);
    }

    Member member(String id) {
        return new Member(id);
    }

    CompletableFuture<ShareGroupHeartbeatResponse> send(ShareGroupHeartbeatRequest.Builder request) {
        return shares.heartbeat(CLIENT, request.build()).toCompletableFuture();
    }

    ShareGroupDescribeResponse.Group describe() {
        return now(shares.describe(GROUP));
    }

    CompletableFuture<ErrorCode> deleteGroup() {
        return coordinator
                .deleteGroups(new DeleteGroupsRequest(List.of(GROUP)))
                .thenApply(response -> response.results().get(0).errorCode())
                .toCompletableFuture();
    }

    /** From a client that is not a member. */
    ErrorCode commit() {
        var position =
                OffsetCommitRequest.Partition.builder().committedOffset(1).build();
        var request = OffsetCommitRequest.builder()
                .groupId(GROUP)
                .topics(List.of(new OffsetCommitRequest.Topic("jobs", Uuid.ZERO, List.of(position))));
        return now(coordinator.offsetCommit(CLIENT, request.build()))
                .topics()
                .get(0)
                .partitions()
                .get(0)
                .errorCode();
    }

    CompletableFuture<?> hold(String call) {
        var outcome = new CompletableFuture<>();
        outcomes.put(call, outcome);
        return outcome;
    }

    long metric(String name) {
        Map<String, Long> values = new HashMap<>();
        shares.reportMetrics(new MetricSink() {
            @Override
            public void gauge(String metric, String help, Number value) {
                values.put(metric, value.longValue());
            }

            @Override
            public void counter(String metric, String help, long value) {
                values.put(metric, value);
            }

            @Override
            public void labelledGauges(String name, String help, Map<Map<String, String>, ? extends Number> series) {}

            @Override
            public void labelledCounters(String name, String help, Map<Map<String, String>, Long> series) {}
        });
        return values.get("rookery_share_" + name);
    }

    @Override
    public CompletionStage<?> start(String groupId, TopicIdPartition partition, boolean addedLater) {
        return call("start " + nameOf(partition) + (addedLater ? " added" : ""));
    }

    @Override
    public Consumer<Set<Uuid>> watch(String groupId) {
        return topicIds -> {};
    }

    @Override
    public CompletionStage<?> delete(String groupId) {
        return call("delete");
    }

    CompletionStage<?> call(String name) {
        calls.add(name);
        return Objects.requireNonNullElse(outcomes.remove(name), completedFuture(null));
    }

    private String nameOf(TopicIdPartition partition) {
        return topics.withId(partition.topicId()).map(TopicMetadata::name).orElse("gone") + "-" + partition.index();
    }
}
