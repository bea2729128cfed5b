package io.rookery.coordinator.group;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.rookery.coordinator.TopicMetadata;
import io.rookery.coordinator.format.ConsumerProtocol;
import io.rookery.coordinator.format.PartitionSet;
import io.rookery.protocol.Bytes;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.MessageWriter;
import io.rookery.protocol.Records;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.message.HeartbeatRequest;
import io.rookery.protocol.message.JoinGroupRequest;
import io.rookery.protocol.message.JoinGroupRequest.Protocol;
import io.rookery.protocol.message.JoinGroupResponse;
import io.rookery.protocol.message.LeaveGroupRequest;
import io.rookery.protocol.message.SyncGroupRequest;
import io.rookery.protocol.message.SyncGroupResponse;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A classic consumer of "orders". A test sends its requests one by one, or lets {@link #step} choose them. */
final class ClassicClient implements Participant {
    private final GroupFixture fixture;

    @Nullable
    String instanceId;

    String protocolType = "consumer";
    List<String> protocols = List.of("range");
    String topic = "orders";
    int version = 9;
    boolean cooperative;

    String id = "";
    int generation = -1;
    List<TopicPartition> owned = List.of();
    private List<JoinGroupResponse.Member> followers = List.of();
    private CompletableFuture<?> waiting = completedFuture(null);
    private Runnable nextStep = this::stepJoin;

    ClassicClient(GroupFixture fixture) {
        this.fixture = fixture;
    }

    ClassicClient asStatic(String name) {
        instanceId = name;
        return this;
    }

    /** Brings the clients, of which the first leads, into one stable generation. */
    static void formGroup(ClassicClient... clients) {
        for (int round = 0; round < 2; round++) {
            Stream.of(clients).forEach(ClassicClient::joinUnlessWaiting);
        }
        List<CompletableFuture<SyncGroupResponse>> syncs =
                Stream.of(clients).map(ClassicClient::sync).toList();
        syncs.forEach(sync -> assertThat(GroupFixture.now(sync).errorCode()).isEqualTo(ErrorCode.NONE));
    }

    JoinGroupRequest.Builder joinRequest() {
        return JoinGroupRequest.builder()
                .groupId(GroupFixture.GROUP)
                .sessionTimeoutMs(GroupFixture.SESSION_MILLIS)
                .rebalanceTimeoutMs(GroupFixture.REBALANCE_MILLIS)
                .memberId(id)
                .groupInstanceId(instanceId)
                .protocolType(protocolType)
                .protocols(protocols.stream()
                        .map(name -> new Protocol(name, subscription()))
                        .toList());
    }

    CompletableFuture<JoinGroupResponse> send(JoinGroupRequest.Builder request) {
        return fixture.coordinator
                .joinGroup(GroupFixture.client(version), request.build())
                .toCompletableFuture();
    }

    /** Fetches an id first, if it is told to. */
    CompletableFuture<JoinGroupResponse> join() {
        CompletableFuture<JoinGroupResponse> joined = send(joinRequest()).thenApply(this::note);
        waiting = joined;
        return joined.isDone() && joined.join().errorCode() == ErrorCode.MEMBER_ID_REQUIRED ? join() : joined;
    }

    SyncGroupRequest.Builder syncRequest() {
        return SyncGroupRequest.builder()
                .groupId(GroupFixture.GROUP)
                .generationId(generation)
                .memberId(id)
                .groupInstanceId(instanceId)
                .assignments(assignments());
    }

    CompletableFuture<SyncGroupResponse> sync() {
        return fixture.coordinator
                .syncGroup(syncRequest().build())
                .toCompletableFuture()
                .thenApply(response -> {
                    if (response.errorCode() == ErrorCode.NONE) {
                        owned = ConsumerProtocol.readAssignment(response.assignment())
                                .orElseThrow()
                                .partitions();
                    }
                    return response;
                });
    }

    ErrorCode heartbeat() {
        return GroupFixture.now(fixture.coordinator.heartbeat(
                        new HeartbeatRequest(GroupFixture.GROUP, generation, id, instanceId)))
                .errorCode();
    }

    ErrorCode commit(long offset) {
        return GroupFixture.now(fixture.send(GroupFixture.commitOf("orders", 0, offset)
                .memberId(id)
                .groupInstanceId(instanceId)
                .generationIdOrMemberEpoch(generation)));
    }

    @Override
    public void leave() {
        owned = List.of();
        var request = LeaveGroupRequest.builder().groupId(GroupFixture.GROUP).memberId(id);
        fixture.coordinator.leaveGroup(GroupFixture.client(2), request.build());
    }

    @Override
    public List<TopicPartition> owned() {
        return owned;
    }

    @Override
    public void step() {
        if (waiting.isDone()) {
            waiting.join();
            nextStep.run();
        }
    }

    private void joinUnlessWaiting() {
        if (waiting.isDone()) {
            join();
        }
    }

    private void stepJoin() {
        if (!cooperative) {
            owned = List.of();
        }
        waiting = join().thenAccept(response -> proceed(response.errorCode(), this::stepSync));
    }

    private void stepSync() {
        List<TopicPartition> before = owned;
        waiting = sync().thenAccept(response ->
                proceed(response.errorCode(), owned.containsAll(before) ? this::stepHeartbeat : this::stepJoin));
    }

    private void stepHeartbeat() {
        proceed(heartbeat(), this::stepHeartbeat);
    }

    private void proceed(ErrorCode error, Runnable onSuccess) {
        nextStep = error == ErrorCode.NONE ? onSuccess : this::stepJoin;
        if (error == ErrorCode.UNKNOWN_MEMBER_ID || error == ErrorCode.ILLEGAL_GENERATION) {
            owned = List.of();
            id = error == ErrorCode.UNKNOWN_MEMBER_ID ? "" : id;
        }
    }

    private JoinGroupResponse note(JoinGroupResponse response) {
        if (response.errorCode() == ErrorCode.NONE) {
            generation = response.generationId();
            followers = response.members();
        }
        if (response.errorCode() == ErrorCode.NONE || response.errorCode() == ErrorCode.MEMBER_ID_REQUIRED) {
            id = response.memberId();
        }
        return response;
    }

    /** Deals the partitions out in turn, but holds back one that another member still owns. */
    private List<SyncGroupRequest.Assignment> assignments() {
        TopicMetadata orders = fixture.topics.named("orders").orElseThrow();
        List<JoinGroupResponse.Member> members = followers.stream()
                .sorted(Comparator.comparing(JoinGroupResponse.Member::memberId))
                .toList();
        List<SyncGroupRequest.Assignment> assignments = new ArrayList<>();
        for (JoinGroupResponse.Member member : members) {
            List<Integer> share = IntStream.range(0, orders.partitionCount())
                    .filter(index -> index % members.size() == assignments.size())
                    .filter(index -> members.stream().noneMatch(other -> !other.equals(member) && owns(other, index)))
                    .boxed()
                    .toList();
            assignments.add(new SyncGroupRequest.Assignment(
                    member.memberId(),
                    ConsumerProtocol.assignment(PartitionSet.of(orders.id(), share), fixture.topics)));
        }
        return assignments;
    }

    private static boolean owns(JoinGroupResponse.Member member, int index) {
        return ConsumerProtocol.readRequest(member.metadata())
                .orElseThrow()
                .owned()
                .contains(new TopicPartition("orders", index));
    }

    private Bytes subscription() {
        ByteBuf bytes = Unpooled.buffer().writeShort(1);
        var out = new MessageWriter(bytes, 0, false, Records::copyTo);
        out.array(List.of(topic), MessageWriter::string);
        out.nullableBytes(null);
        out.array(cooperative ? owned : List.of(), (into, partition) -> {
            into.string(partition.topic());
            into.array(List.of(partition.partition()), MessageWriter::int32);
        });
        return Bytes.wrap(ByteBufUtil.getBytes(bytes));
    }
}
