package io.rookery.coordinator.group;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.api.coordinator.LeadershipListener;
import io.rookery.api.coordinator.PartitionLog;
import io.rookery.api.trace.GroupPositions;
import io.rookery.api.trace.RangeObserver;
import io.rookery.coordinator.GroupClient;
import io.rookery.coordinator.GroupConfig;
import io.rookery.coordinator.ProducerIdAndEpoch;
import io.rookery.coordinator.TopicsImage;
import io.rookery.coordinator.classic.ClassicGroupType;
import io.rookery.coordinator.consumer.ConsumerGroupType;
import io.rookery.coordinator.consumer.HeartbeatRules;
import io.rookery.coordinator.membership.ClassicReplies;
import io.rookery.coordinator.membership.GroupHost;
import io.rookery.coordinator.membership.GroupMembership;
import io.rookery.coordinator.membership.GroupType;
import io.rookery.coordinator.membership.GroupTypes;
import io.rookery.coordinator.shard.Shards;
import io.rookery.coordinator.shard.StateTopic;
import io.rookery.coordinator.store.GroupReplay;
import io.rookery.protocol.ApiError;
import io.rookery.protocol.ApiException;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.message.ConsumerGroupDescribeRequest;
import io.rookery.protocol.message.ConsumerGroupDescribeResponse;
import io.rookery.protocol.message.ConsumerGroupHeartbeatRequest;
import io.rookery.protocol.message.ConsumerGroupHeartbeatResponse;
import io.rookery.protocol.message.DeleteGroupsRequest;
import io.rookery.protocol.message.DeleteGroupsResponse;
import io.rookery.protocol.message.DescribeGroupsRequest;
import io.rookery.protocol.message.DescribeGroupsResponse;
import io.rookery.protocol.message.HeartbeatRequest;
import io.rookery.protocol.message.HeartbeatResponse;
import io.rookery.protocol.message.JoinGroupRequest;
import io.rookery.protocol.message.JoinGroupResponse;
import io.rookery.protocol.message.LeaveGroupRequest;
import io.rookery.protocol.message.LeaveGroupResponse;
import io.rookery.protocol.message.ListGroupsRequest;
import io.rookery.protocol.message.ListGroupsResponse;
import io.rookery.protocol.message.OffsetCommitRequest;
import io.rookery.protocol.message.OffsetCommitResponse;
import io.rookery.protocol.message.OffsetDeleteRequest;
import io.rookery.protocol.message.OffsetDeleteResponse;
import io.rookery.protocol.message.OffsetFetchRequest;
import io.rookery.protocol.message.OffsetFetchResponse;
import io.rookery.protocol.message.SyncGroupRequest;
import io.rookery.protocol.message.SyncGroupResponse;
import io.rookery.protocol.message.TxnOffsetCommitRequest;
import io.rookery.protocol.message.TxnOffsetCommitResponse;
import io.rookery.protocol.records.Marker;
import io.rookery.runtime.Clock;
import io.rookery.runtime.Environment;
import io.rookery.runtime.Stages;
import io.rookery.settings.ResolvedGroupSettings;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletionStage;
import java.util.function.BiConsumer;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.Supplier;

/**
 * Coordinates the groups whose partition of the offsets topic this broker leads. Any thread may call any method, and
 * none waits. A refusal is a response with Kafka's error code.
 */
public final class GroupCoordinator implements AutoCloseable {
    private static final String TOPIC = "__consumer_offsets";

    private static final ApiError SWITCHED_OFF = new ApiError(
            ErrorCode.UNSUPPORTED_VERSION,
            "The consumer protocol is off while this cluster can still be handed back to Kafka."
                    + " Set group.protocol=classic.");

    private final GroupConfig config;
    private final BooleanSupplier consumerProtocolIsOn;
    private final Clock clock;
    private final GroupTypes types = new GroupTypes(List.of(ClassicGroupType.INSTANCE, ConsumerGroupType.INSTANCE));
    private final Shards<GroupShard> shards;
    private volatile TopicsImage topics = TopicsImage.empty();
    private volatile Supplier<RangeObserver> observers = () -> RangeObserver.NONE;

    /** The settings, by group id, and the random generator must be safe to use from any thread. */
    public GroupCoordinator(
            GroupConfig config,
            Function<String, ResolvedGroupSettings> settings,
            IntFunction<PartitionLog> logs,
            BooleanSupplier consumerProtocolIsOn,
            Environment environment) {
        this.config = config;
        this.consumerProtocolIsOn = consumerProtocolIsOn;
        clock = environment.clock();
        var context = new GroupContext(
                config,
                settings,
                types,
                clock,
                environment.scheduler(),
                environment.random(),
                () -> topics,
                new GroupMemory(config.maxBytes(), clock),
                () -> observers.get());
        shards = new Shards<>(
                new StateTopic<GroupReplay.Contents, GroupShard>(
                        TOPIC,
                        config.offsets().loadChunkBytes(),
                        config.offsets().compression(),
                        () -> new GroupReplay(types),
                        (term, loaded) -> new GroupShard(term, context, loaded)),
                logs,
                environment);
    }

    /**
     * Adds a feature's type of group. Call it before the broker is told to lead any partition.
     *
     * @param create makes a group that has no members and is not stored yet
     */
    public <M extends GroupMembership> GroupsOfType<M> addType(GroupType<M> type, Function<GroupHost, M> create) {
        types.add(type);
        return new GroupsOfType<>(shards, type, create);
    }

    /** Each partition that is loaded from now on tells an observer of its own how its groups' offsets move. */
    public void observeWith(Supplier<RangeObserver> source) {
        observers = source;
    }

    /** As {@link GroupPositions#in}. */
    public CompletionStage<Optional<GroupPositions.Found>> positionsIn(
            int offsetsPartition, String topic, List<Integer> partitions) {
        return shards.ask(
                offsetsPartition,
                error -> Optional.empty(),
                (groups, reply) -> reply.accept(Optional.of(groups.positionsIn(topic, partitions))));
    }

    public LeadershipListener roles() {
        return shards;
    }

    /** Groups follow the new view at their next heartbeat. None is served until a view has the offsets topic. */
    public void topicsChanged(TopicsImage view) {
        topics = view;
        shards.countPartitions(view);
    }

    /** Drops the topics' offsets. They must already be gone from the view, so that no new commit gets in. */
    public void topicsDeleted(Set<String> names) {
        long deletedMillis = clock.wallMillis();
        shards.all().forEach(shard -> shard.whenLoaded(groups -> groups.expiration.dropTopics(names, deletedMillis)));
    }

    /** Answers every waiting request with NOT_COORDINATOR. */
    @Override
    public void close() {
        shards.close();
    }

    public CompletionStage<JoinGroupResponse> joinGroup(GroupClient client, JoinGroupRequest request) {
        return askNamed(
                request.groupId(),
                error -> ClassicReplies.joinRefused(request.memberId(), error),
                (groups, reply) -> new ClassicGroupRequests(groups).join(client, request, reply));
    }

    public CompletionStage<SyncGroupResponse> syncGroup(SyncGroupRequest request) {
        // Clients do not expect to hear of loading here, and the rebalance has to start again in any case.
        return askNamed(
                request.groupId(),
                error -> ClassicReplies.syncRefused(isLoading(error) ? ErrorCode.REBALANCE_IN_PROGRESS : error),
                (groups, reply) -> new ClassicGroupRequests(groups).sync(request, reply));
    }

    public CompletionStage<HeartbeatResponse> heartbeat(HeartbeatRequest request) {
        // Nobody gets a member's partitions while its group is loading, so it may carry on.
        return askNamed(
                request.groupId(),
                error -> new HeartbeatResponse(0, isLoading(error) ? ErrorCode.NONE : error),
                (groups, reply) ->
                        reply.accept(new HeartbeatResponse(0, new ClassicGroupRequests(groups).heartbeat(request))));
    }

    public CompletionStage<LeaveGroupResponse> leaveGroup(GroupClient client, LeaveGroupRequest request) {
        return askNamed(
                request.groupId(),
                error -> new LeaveGroupResponse(0, error, List.of()),
                (groups, reply) -> new ClassicGroupRequests(groups).leave(request, client.version(), reply));
    }

    public CompletionStage<ConsumerGroupHeartbeatResponse> consumerGroupHeartbeat(
            GroupClient client, ConsumerGroupHeartbeatRequest request) {
        if (!consumerProtocolIsOn.getAsBoolean()) {
            return completedFuture(HeartbeatRules.refused(SWITCHED_OFF));
        }
        try {
            HeartbeatRules.check(request, client.version(), config.consumer());
        } catch (ApiException refusal) {
            return completedFuture(HeartbeatRules.refused(refusal.error()));
        }
        return shards.ask(
                request.groupId(),
                error -> HeartbeatRules.refused(new ApiError(error, null)),
                (groups, reply) -> new ConsumerGroupRequests(groups).heartbeat(client, request, reply));
    }

    public CompletionStage<OffsetCommitResponse> offsetCommit(GroupClient client, OffsetCommitRequest request) {
        return shards.ask(
                request.groupId(),
                error -> new PendingOffsetCommit(request, topics, config.offsets()).refused(error),
                (groups, reply) ->
                        new PendingOffsetCommit(request, topics, config.offsets()).run(groups, client, reply));
    }

    /** The offsets count once a marker commits them. The check is made for a transaction's first commit here. */
    public CompletionStage<TxnOffsetCommitResponse> txnOffsetCommit(
            TxnOffsetCommitRequest request, TransactionCheck check) {
        var commit = new PendingOffsetCommit(TransactionalCommits.plain(request), topics, config.offsets());
        var producer = new ProducerIdAndEpoch(request.producerId(), request.producerEpoch());
        if (producer.id() < 0) {
            return completedFuture(
                    TransactionalCommits.transactional(commit.refused(ErrorCode.INVALID_PRODUCER_ID_MAPPING)));
        }
        return shards.<OffsetCommitResponse>ask(
                        request.groupId(),
                        commit::refused,
                        (groups, reply) -> groups.transactions.commit(commit, producer, check, reply))
                .thenApply(TransactionalCommits::transactional);
    }

    /** Completes once the marker is replicated, and the transaction's offsets count or are dropped. */
    public CompletionStage<ErrorCode> writeMarker(int partition, Marker marker, boolean raisesEpoch) {
        return shards.ask(
                partition, error -> error, (groups, reply) -> groups.transactions.end(marker, raisesEpoch, reply));
    }

    public CompletionStage<OffsetFetchResponse> offsetFetch(GroupClient client, OffsetFetchRequest request) {
        return each(
                        OffsetLookup.of(request, client.version()),
                        lookup -> shards.<OffsetFetchResponse.Group>ask(
                                lookup.asked().groupId(),
                                lookup::refused,
                                (groups, reply) -> reply.accept(lookup.answer(groups))))
                .thenApply(groups -> OffsetLookup.response(groups, client.version()));
    }

    public CompletionStage<OffsetDeleteResponse> offsetDelete(OffsetDeleteRequest request) {
        return askNamed(
                request.groupId(),
                GroupDeleter::refused,
                (groups, reply) -> new GroupDeleter(groups).deleteOffsets(request, reply));
    }

    public CompletionStage<DeleteGroupsResponse> deleteGroups(DeleteGroupsRequest request) {
        return each(
                        request.groupsNames().stream().distinct().toList(),
                        id -> shards.<ApiError>ask(
                                        id,
                                        error -> new ApiError(error, null),
                                        (groups, reply) -> new GroupDeleter(groups).deleteGroup(id, reply))
                                .thenApply(error -> new DeleteGroupsResponse.Result(id, error.code(), error.message())))
                .thenApply(results -> new DeleteGroupsResponse(0, results));
    }

    public CompletionStage<ListGroupsResponse> listGroups(ListGroupsRequest request) {
        return each(
                        shards.all(),
                        shard -> shard.<ListGroupsResponse>ask(
                                GroupDescriber::notListed,
                                (groups, reply) -> reply.accept(GroupDescriber.list(groups, request))))
                .thenApply(GroupDescriber::merge);
    }

    public CompletionStage<DescribeGroupsResponse> describeGroups(DescribeGroupsRequest request) {
        return each(
                        request.groups().stream().distinct().toList(),
                        id -> shards.<DescribeGroupsResponse.Group>ask(
                                id,
                                error -> GroupDescriber.notDescribed(id, error),
                                (groups, reply) -> reply.accept(GroupDescriber.describe(groups, id))))
                .thenApply(groups -> new DescribeGroupsResponse(0, groups));
    }

    public CompletionStage<ConsumerGroupDescribeResponse> consumerGroupDescribe(ConsumerGroupDescribeRequest request) {
        return each(request.groupIds().stream().distinct().toList(), this::describeInFull)
                .thenApply(groups -> new ConsumerGroupDescribeResponse(0, groups));
    }

    private CompletionStage<ConsumerGroupDescribeResponse.Group> describeInFull(String id) {
        if (!consumerProtocolIsOn.getAsBoolean()) {
            return completedFuture(ConsumerGroupRequests.notDescribed(id, SWITCHED_OFF.code()));
        }
        return askNamed(
                id,
                error -> ConsumerGroupRequests.notDescribed(id, error),
                (groups, reply) -> reply.accept(new ConsumerGroupRequests(groups).describe(id)));
    }

    /** For requests about members. Offsets may be kept under the empty id, which was once the clients' default. */
    private <R> CompletionStage<R> askNamed(
            String groupId, Function<ErrorCode, R> refusal, BiConsumer<GroupShard, Consumer<R>> action) {
        return groupId.isEmpty()
                ? completedFuture(refusal.apply(ErrorCode.INVALID_GROUP_ID))
                : shards.ask(groupId, refusal, action);
    }

    private static <T, R> CompletionStage<List<R>> each(Collection<T> items, Function<T, CompletionStage<R>> ask) {
        return Stages.all(items.stream().map(ask).toList());
    }

    private static boolean isLoading(ErrorCode error) {
        return error == ErrorCode.COORDINATOR_LOAD_IN_PROGRESS;
    }
}
