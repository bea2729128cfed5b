package io.rookery.queues.session;

import io.rookery.api.route.Caller;
import io.rookery.api.route.Rights;
import io.rookery.coordinator.Mailbox;
import io.rookery.coordinator.format.TopicIdPartition;
import io.rookery.protocol.ApiError;
import io.rookery.protocol.ApiException;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.acl.AclOperation;
import io.rookery.protocol.acl.ResourceType;
import io.rookery.queues.leader.ShareContext;
import io.rookery.queues.leader.SharePartitionHost;
import io.rookery.queues.leader.SharePartitionLeader;
import io.rookery.queues.leader.SharePolicy;
import io.rookery.settings.ResolvedGroupSettings;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One share group on this broker: its sessions, its partitions, and the fetches that wait. They share a mailbox, so
 * requests, timers and the answers of the store never overlap, and no callback runs under a lock.
 */
final class LocalShareGroup implements SharePartitionHost {
    private final ShareContext context;
    private final String groupId;
    private final Consumer<LocalShareGroup> onRetired;
    private final Mailbox mailbox;
    private final Map<String, ShareSession> sessions = new HashMap<>();
    private final Map<TopicIdPartition, SharePartitionLeader> leaders = new LinkedHashMap<>();
    // In order of arrival, so the member that has waited longest is served first.
    private final Set<PendingShareFetch> waiting = new LinkedHashSet<>();
    private final Set<TopicIdPartition> woken = new LinkedHashSet<>();
    private volatile @Nullable Executor waitingLoop;
    private @Nullable SharePolicy policy;
    private long turn;
    private boolean retired;

    LocalShareGroup(ShareContext context, String groupId, Consumer<LocalShareGroup> onRetired) {
        this.context = context;
        this.groupId = groupId;
        this.onRetired = onRetired;
        mailbox = new Mailbox(context.scheduler().workers());
    }

    @Override
    public void execute(Runnable task) {
        mailbox.execute(() -> {
            try {
                task.run();
            } finally {
                endTurn();
            }
        });
    }

    @Override
    public String groupId() {
        return groupId;
    }

    @Override
    @SuppressWarnings("ReferenceEquality") // The object stays the same until the settings change.
    public SharePolicy policy() {
        ResolvedGroupSettings settings = context.groupSettings().of(groupId);
        if (policy == null || policy.settings() != settings) {
            policy = SharePolicy.of(settings);
        }
        return policy;
    }

    @Override
    public long turn() {
        return turn;
    }

    @Override
    public void wake(TopicIdPartition partition) {
        if (!waiting.isEmpty()) {
            woken.add(partition);
        }
    }

    @Override
    public @Nullable Executor waitingLoop() {
        return waitingLoop;
    }

    @Override
    public void remove(TopicIdPartition partition) {
        leaders.remove(partition);
    }

    ShareContext context() {
        return context;
    }

    /** Once it has nothing left, requests go to a new object. */
    boolean isRetired() {
        return retired;
    }

    /** Throws the {@link ApiException} for a caller that may not read the partition, or has asked the wrong broker. */
    SharePartitionLeader leaderFor(Caller caller, TopicIdPartition id) {
        Rights rights = caller.rights();
        String topic = topicOf(id);
        if (rights != null && !rights.holds(AclOperation.READ, ResourceType.TOPIC, topic)) {
            throw new ApiException(
                    ErrorCode.TOPIC_AUTHORIZATION_FAILED,
                    "This user is not allowed READ on the topic. Ask for an ACL.");
        }
        return leaderOf(id, topic);
    }

    SharePartitionLeader leaderOf(TopicIdPartition id) {
        return leaderOf(id, topicOf(id));
    }

    /** Opens the request's session or finds it, and ends the wait of its earlier fetch. */
    ShareSession sessionOf(ShareRequest request) {
        ShareSession session = sessions.get(request.member);
        if (request.epoch == ShareSession.OPENING_EPOCH) {
            // A member that starts afresh keeps its records, since it may still be at work on them.
            if (session != null) {
                detach(session);
            } else if (!context.usage().tryOpenSession()) {
                throw new ApiException(
                        ErrorCode.SHARE_SESSION_LIMIT_REACHED,
                        "This broker has as many share sessions as it allows. Close some consumers, or raise group.share.max.share.sessions.");
            }
            session = new ShareSession(this, request.member);
            sessions.put(request.member, session);
        } else if (session == null) {
            throw new ApiException(
                    ErrorCode.SHARE_SESSION_NOT_FOUND,
                    "This member has no share session on this broker. Open a new one.");
        } else if (request.epoch != ShareSession.CLOSING_EPOCH) {
            session.advanceEpoch(request.epoch);
        }
        if (request.connection.equals(session.connection)) {
            endFetch(session);
        } else {
            detach(session);
            session.connection = request.connection;
            request.connection.add(session);
        }
        return session;
    }

    /** Applies the request's acknowledgements, closes its session if it asks for that, and runs the task once it has all outcomes. */
    void acknowledge(ShareRequest request, ShareSession session, Runnable whenDecided) {
        // The one more stands for this method's own end.
        var undecided = new AtomicInteger(request.acknowledgements.size() + 1);
        request.acknowledgements.forEach((id, acknowledgements) -> {
            Consumer<ApiError> decide = outcome -> {
                request.outcomes.put(id, outcome);
                if (undecided.decrementAndGet() == 0) {
                    // A task of its own, since the partition that calls back is in the middle of a step.
                    execute(whenDecided);
                }
            };
            try {
                leaderFor(request.caller, id).acknowledge(request.member, acknowledgements, decide);
            } catch (ApiException refusal) {
                decide.accept(refusal.error());
            }
        });
        if (request.epoch == ShareSession.CLOSING_EPOCH) {
            close(session);
        }
        if (undecided.decrementAndGet() == 0) {
            whenDecided.run();
        }
    }

    void close(ShareSession session) {
        detach(session);
        if (sessions.remove(session.member, session)) {
            context.usage().closeSession();
            List.copyOf(leaders.values()).forEach(leader -> leader.releaseAll(session.member));
        }
    }

    boolean isAnyHeldBy(String member) {
        for (SharePartitionLeader leader : leaders.values()) {
            if (leader.isAnyHeldBy(member)) {
                return true;
            }
        }
        return false;
    }

    /** Before the fetch first looks at a log, so that no record is committed unnoticed in between. */
    void addWaiting(PendingShareFetch fetch, Executor loop) {
        waiting.add(fetch);
        waitingLoop = loop;
    }

    void removeWaiting(PendingShareFetch fetch) {
        if (waiting.remove(fetch) && waiting.isEmpty()) {
            waitingLoop = null;
        }
    }

    /** The broker is stopping. */
    void stop() {
        var reason = new ApiError(ErrorCode.NOT_LEADER_OR_FOLLOWER, "This broker is stopping.");
        List.copyOf(waiting).forEach(PendingShareFetch::endWait);
        List.copyOf(leaders.values()).forEach(leader -> leader.close(reason));
    }

    private String topicOf(TopicIdPartition id) {
        String topic = context.broker().metadata().snapshot().topicNames().get(id.topicId());
        if (topic == null) {
            throw new ApiException(ErrorCode.UNKNOWN_TOPIC_ID, "This broker knows of no topic with this id.");
        }
        return topic;
    }

    private SharePartitionLeader leaderOf(TopicIdPartition id, String topic) {
        SharePartitionLeader leader = leaders.get(id);
        if (leader == null || leader.closeIfDeposed()) {
            leader = SharePartitionLeader.of(context, this, id, topic);
            leaders.put(id, leader);
        }
        return leader;
    }

    private static void detach(ShareSession session) {
        endFetch(session);
        if (session.connection != null) {
            session.connection.remove(session);
            session.connection = null;
        }
    }

    private static void endFetch(ShareSession session) {
        if (session.fetch != null) {
            session.fetch.endWait();
        }
    }

    private void endTurn() {
        while (!woken.isEmpty()) {
            List<TopicIdPartition> partitions = new ArrayList<>(woken);
            woken.clear();
            for (PendingShareFetch fetch : new ArrayList<>(waiting)) {
                if (fetch.wantsAnyOf(partitions)) {
                    fetch.attempt();
                }
            }
        }
        turn++;
        if (!retired && sessions.isEmpty() && leaders.isEmpty()) {
            retired = true;
            onRetired.accept(this);
        }
    }
}
