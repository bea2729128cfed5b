package io.rookery.coordinator.classic;

import io.rookery.coordinator.GroupClient;
import io.rookery.coordinator.format.ClassicSnapshot;
import io.rookery.coordinator.membership.ClassicReplies;
import io.rookery.coordinator.membership.GroupMembership;
import io.rookery.coordinator.membership.HeapSizes;
import io.rookery.coordinator.membership.MemberIndex;
import io.rookery.protocol.Bytes;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.message.JoinGroupRequest;
import io.rookery.protocol.message.JoinGroupRequest.Protocol;
import io.rookery.protocol.message.JoinGroupResponse;
import io.rookery.protocol.message.SyncGroupResponse;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One member of a classic group, with the requests of its that are waiting. */
final class ClassicMember implements MemberIndex.Entry {
    // A newcomer that gave up on a long rebalance comes back under another id, so its first self must not linger.
    private static final long NEWCOMER_PATIENCE_MILLIS = 300_000;

    private final String id;
    private final @Nullable String instanceId;
    private final String clientId;
    private final String clientHost;
    private List<Protocol> protocols = List.of();
    private int sessionMillis;
    private int rebalanceMillis;
    private Bytes assignment = Bytes.EMPTY;

    private @Nullable Consumer<JoinGroupResponse> joinReply;
    private @Nullable Consumer<SyncGroupResponse> syncReply;
    private boolean newcomer;
    private boolean owesSync;
    private long heardMillis;

    ClassicMember(String id, @Nullable String instanceId, GroupClient client) {
        this.id = id;
        this.instanceId = instanceId;
        this.clientId = client.id();
        this.clientHost = client.host();
        this.newcomer = true;
    }

    ClassicMember(ClassicSnapshot.Member stored, String protocol, long nowMillis) {
        id = stored.id();
        instanceId = stored.instanceId();
        clientId = stored.clientId();
        clientHost = stored.clientHost();
        protocols = List.of(new Protocol(protocol, stored.subscription()));
        sessionMillis = stored.sessionMillis();
        rebalanceMillis = stored.rebalanceMillis();
        assignment = stored.assignment();
        heardMillis = nowMillis;
    }

    @Override
    public String id() {
        return id;
    }

    @Override
    public @Nullable String instanceId() {
        return instanceId;
    }

    long weight() {
        return HeapSizes.MEMBER
                + HeapSizes.of(id)
                + HeapSizes.of(instanceId)
                + HeapSizes.of(clientId)
                + HeapSizes.ofProtocols(protocols)
                + assignment.size();
    }

    List<Protocol> protocols() {
        return protocols;
    }

    Bytes metadataFor(@Nullable String protocol) {
        return protocols.stream()
                .filter(offered -> offered.name().equals(protocol))
                .map(Protocol::metadata)
                .findFirst()
                .orElse(Bytes.EMPTY);
    }

    int rebalanceMillis() {
        return rebalanceMillis;
    }

    Bytes assignment() {
        return assignment;
    }

    void assign(Bytes share) {
        assignment = share;
    }

    ClassicSnapshot.Member stored(@Nullable String protocol, Bytes share) {
        return new ClassicSnapshot.Member(
                id, instanceId, clientId, clientHost, rebalanceMillis, sessionMillis, metadataFor(protocol), share);
    }

    /** A heartbeat only notes the time. The group's one timer looks at it when the old deadline comes. */
    void heardAt(long nowMillis) {
        heardMillis = nowMillis;
    }

    /** A member cannot send heartbeats while it waits for the coordinator. */
    long sessionDeadline() {
        if (newcomer) {
            return heardMillis + NEWCOMER_PATIENCE_MILLIS;
        }
        return isJoining() || syncReply != null ? GroupMembership.NEVER : heardMillis + sessionMillis;
    }

    boolean isJoining() {
        return joinReply != null;
    }

    boolean owesSync() {
        return owesSync;
    }

    void oweSync(boolean owed) {
        owesSync = owed;
    }

    /** A join that is still waiting came over a connection that the client has given up. */
    void awaitJoin(JoinGroupRequest request, Consumer<JoinGroupResponse> reply, long nowMillis) {
        if (joinReply != null) {
            joinReply.accept(ClassicReplies.joinRefused(id, ErrorCode.REBALANCE_IN_PROGRESS));
        }
        protocols = request.protocols();
        sessionMillis = request.sessionTimeoutMs();
        rebalanceMillis = ClassicReplies.rebalanceMillis(request);
        joinReply = reply;
        heardMillis = nowMillis;
    }

    void awaitSync(Consumer<SyncGroupResponse> reply, long nowMillis) {
        answerSync(ClassicReplies.syncRefused(ErrorCode.REBALANCE_IN_PROGRESS), nowMillis);
        syncReply = reply;
        owesSync = false;
    }

    void answerJoin(JoinGroupResponse response, long nowMillis) {
        Consumer<JoinGroupResponse> reply = joinReply;
        if (reply != null) {
            joinReply = null;
            newcomer = false;
            heardMillis = nowMillis;
            reply.accept(response);
        }
    }

    void answerSync(SyncGroupResponse response, long nowMillis) {
        Consumer<SyncGroupResponse> reply = syncReply;
        if (reply != null) {
            syncReply = null;
            heardMillis = nowMillis;
            reply.accept(response);
        }
    }

    void refuseWaiting(ErrorCode error, long nowMillis) {
        answerJoin(ClassicReplies.joinRefused(error == ErrorCode.UNKNOWN_MEMBER_ID ? "" : id, error), nowMillis);
        answerSync(ClassicReplies.syncRefused(error), nowMillis);
    }
}
