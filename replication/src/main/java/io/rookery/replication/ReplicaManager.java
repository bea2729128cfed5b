package io.rookery.replication;

import io.rookery.log.Log;
import io.rookery.log.manager.LogManager;
import io.rookery.protocol.Address;
import io.rookery.protocol.ApiException;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.Impairment;
import io.rookery.protocol.LeaderAndEpoch;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.Uuid;
import io.rookery.replication.fetch.FetchService;
import io.rookery.replication.follower.FetcherContext;
import io.rookery.replication.follower.ReplicaFetcherManager;
import io.rookery.replication.read.ReplicaReader;
import io.rookery.replication.replica.ClusterView;
import io.rookery.replication.replica.LeaderAndIsr;
import io.rookery.replication.replica.RemoteLog;
import io.rookery.replication.replica.Replica;
import io.rookery.replication.replica.ReplicaContext;
import io.rookery.replication.replica.ReplicaWatcher;
import io.rookery.replication.replica.Replicas;
import io.rookery.replication.replica.ThrottledReplicas;
import io.rookery.replication.replica.TopicPolicy;
import io.rookery.runtime.Environment;
import io.rookery.runtime.RateLimit;
import io.rookery.runtime.Scheduler;
import io.rookery.runtime.Timer;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.Executor;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Carries out the controller's commands on a broker's replicas. Its methods that change something may wait for the
 * disk, and must be called one at a time.
 */
public final class ReplicaManager implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(ReplicaManager.class);

    private final LogManager logs;
    private final ReplicaContext context;
    private final Replicas replicas;
    private final FetchService fetches;
    private final ReplicaReader reader;
    private final ReplicaFetcherManager fetchers;
    private final ThrottleRates throttleRates;
    private final Timer lagCheck;
    private final ImpairmentReporter impairments;
    private volatile boolean leaving;
    private volatile Function<Replica, RemoteLog> remoteLogs = replica -> RemoteLog.NONE;

    public ReplicaManager(
            ReplicationConfig config,
            LogManager logs,
            ClusterView cluster,
            BrokerConnections connections,
            Environment environment) {
        Scheduler scheduler = environment.scheduler();
        Executor isrLane = scheduler.lane("isr");
        this.logs = logs;
        this.context = new ReplicaContext(
                config.brokerId(),
                config.maxLagMillis(),
                config.flushBeforeAck(),
                environment.clock(),
                scheduler,
                new IsrReporter(config.brokerId(), connections, isrLane, scheduler)::submit,
                replica -> remoteLogs.apply(replica));
        this.replicas = new Replicas(cluster, logs::isOffline);
        this.fetches = new FetchService(config.fetches(), replicas, cluster, environment);
        this.reader = new ReplicaReader(environment.clock(), scheduler);
        this.fetchers = new ReplicaFetcherManager(
                new FetcherContext(
                        config.brokerId(),
                        config.followers(),
                        new RateLimit(environment.clock()),
                        connections::brokerEpoch,
                        cluster,
                        environment.clock(),
                        scheduler),
                connections::connectToLeader);
        this.throttleRates = new ThrottleRates(config.brokerId(), fetches::throttle, fetchers::throttle);
        this.impairments = new ImpairmentReporter(config.brokerId(), logs, replicas, connections, isrLane, scheduler);
        this.lagCheck = scheduler.every(
                Math.max(1, config.maxLagMillis() / 2),
                scheduler.workers(),
                () -> replicas.all().forEach(Replica::dropLaggards));
    }

    public Replicas replicas() {
        return replicas;
    }

    public ReplicaReader reader() {
        return reader;
    }

    public FetchService fetches() {
        return fetches;
    }

    /** While this holds, the topics' settings may be outdated, so no record may be deleted on their word. */
    public boolean isCleanupPaused() {
        return logs.isCleanupPaused();
    }

    /** Says where to find what the logs have offloaded. Call it before the module's start completes. */
    public void useRemoteLogs(Function<Replica, RemoteLog> logsByReplica) {
        remoteLogs = logsByReplica;
    }

    /**
     * Marks a replica as impaired, or clears the mark. The controller then moves its leadership to a better replica, if
     * there is one. The mark ends with the replica or the process. Any thread may call this.
     */
    public void setImpaired(Replica replica, Impairment reason, boolean impaired) {
        replica.mark(reason, impaired);
        impairments.onMarked();
    }

    /** Whether the log that is here under this name belongs to another topic than the assignment's. */
    public boolean holdsOtherTopic(LeaderAndIsr leaderAndIsr) {
        return !leaderAndIsr.topicId().isZero()
                && logs.find(leaderAndIsr.id())
                        .map(Log::topicId)
                        .filter(id -> !id.isZero() && !id.equals(leaderAndIsr.topicId()))
                        .isPresent();
    }

    /** Gives each replica its role, creating those that are new, and returns the outcomes in order. */
    public Map<TopicPartition, ErrorCode> assign(
            List<LeaderAndIsr> assignments, Map<Integer, Address> leaders, Function<String, TopicPolicy> policies) {
        Map<TopicPartition, ErrorCode> outcomes = new LinkedHashMap<>();
        Set<Integer> followers = new TreeSet<>();
        int led = 0;
        int followed = 0;
        for (LeaderAndIsr leaderAndIsr : assignments) {
            ErrorCode outcome = outcomeOf(
                    () -> assign(leaderAndIsr, leaders.get(leaderAndIsr.term().leader()), policies));
            outcomes.put(leaderAndIsr.id(), outcome);
            if (outcome == ErrorCode.NONE && leaderAndIsr.term().leader() == context.brokerId()) {
                followers.addAll(leaderAndIsr.replicas());
                led++;
            } else if (outcome == ErrorCode.NONE) {
                followed++;
            }
        }
        throttleRates.review();
        fetchers.applyChanges();
        fetches.expectNewPartitionsFrom(followers);
        if (led + followed > 0) {
            LOG.info(
                    "Broker {} took the lead of {} partitions and follows {} in new epochs",
                    context.brokerId(),
                    led,
                    followed);
        }
        return outcomes;
    }

    private ErrorCode assign(
            LeaderAndIsr leaderAndIsr, @Nullable Address leader, Function<String, TopicPolicy> policies) {
        if (!leaderAndIsr.replicas().contains(context.brokerId())) {
            return ErrorCode.UNKNOWN_TOPIC_OR_PARTITION;
        }
        if (holdsOtherTopic(leaderAndIsr)) {
            return ErrorCode.INCONSISTENT_TOPIC_ID;
        }
        Replica replica = open(leaderAndIsr, policies);
        LeaderAndEpoch current = replica.term();
        LeaderAndEpoch next = leaderAndIsr.term();
        if (next.epoch() < current.epoch()
                || (next.epoch() == current.epoch() && current.leader() != LeaderAndEpoch.NO_LEADER)) {
            replica.adoptIsr(next.epoch(), leaderAndIsr.partitionEpoch(), leaderAndIsr.isr());
            return ErrorCode.STALE_CONTROLLER_EPOCH;
        }
        if (replica.isLeader()) {
            replica.log().noteFetch();
        }
        fetchers.remove(replica.id());
        throttleRates.assign(replica, leaderAndIsr);
        boolean inSync = leaderAndIsr.isr().contains(context.brokerId());
        if (next.leader() == context.brokerId()) {
            replica.lead(leaderAndIsr);
        } else if (leader == null || (leaving && !inSync)) {
            replica.follow(new LeaderAndEpoch(LeaderAndEpoch.NO_LEADER, next.epoch()));
        } else {
            replica.follow(next);
            replica.expectToBeAlone(leaderAndIsr.isReassigningToOnly(context.brokerId()));
            fetchers.add(replica, next, leader, inSync);
        }
        return ErrorCode.NONE;
    }

    private Replica open(LeaderAndIsr leaderAndIsr, Function<String, TopicPolicy> policies) {
        Optional<Replica> hosted = replicas.find(leaderAndIsr.id());
        TopicPolicy policy = hosted.map(Replica::policy)
                .orElseGet(() -> policies.apply(leaderAndIsr.id().topic()));
        if (hosted.isEmpty()) {
            takeBackStray(leaderAndIsr, policy);
        }
        // Asked even for a hosted replica: its log may be getting a topic id for the first time.
        Log log = logs.getOrCreate(leaderAndIsr.id(), leaderAndIsr.topicId(), policy.log());
        return hosted.orElseGet(() -> {
            var replica = new Replica(log, policy, context);
            replicas.add(replica);
            return replica;
        });
    }

    // One with a later epoch than the assignment's is from another history of the partition.
    private void takeBackStray(LeaderAndIsr leaderAndIsr, TopicPolicy policy) {
        logs.strays()
                .find(leaderAndIsr.id(), leaderAndIsr.topicId())
                .filter(stray ->
                        stray.offsets().lastEpoch() <= leaderAndIsr.term().epoch())
                .ifPresent(stray -> logs.restore(stray, leaderAndIsr.id(), leaderAndIsr.topicId(), policy.log()));
    }

    /** Stops each replica and sets its log aside, and returns the outcomes in order. */
    public Map<TopicPartition, ErrorCode> setAside(List<TopicPartition> ids) {
        Map<TopicPartition, ErrorCode> outcomes = new LinkedHashMap<>();
        for (TopicPartition id : ids) {
            fetchers.remove(id);
            replicas.remove(id);
            outcomes.put(id, outcomeOf(() -> {
                logs.setAside(id);
                return ErrorCode.NONE;
            }));
        }
        fetchers.applyChanges();
        return outcomes;
    }

    /** Stops each replica, deletes those that are marked so, and returns the outcomes in order. */
    public Map<TopicPartition, ErrorCode> stop(List<StopReplicaCommand> commands) {
        Map<TopicPartition, ErrorCode> outcomes = new LinkedHashMap<>();
        commands.forEach(command -> outcomes.put(command.id(), outcomeOf(() -> stop(command))));
        throttleRates.review();
        fetchers.applyChanges();
        if (commands.stream().anyMatch(StopReplicaCommand::delete)) {
            logs.syncDeletions();
        }
        return outcomes;
    }

    private ErrorCode stop(StopReplicaCommand command) {
        Optional<Replica> replica = replicas.find(command.id());
        if (command.leaderEpoch() >= 0
                && replica.filter(hosted -> hosted.term().epoch() > command.leaderEpoch())
                        .isPresent()) {
            return ErrorCode.FENCED_LEADER_EPOCH;
        }
        if (logs.isOffline(command.id())) {
            return ErrorCode.KAFKA_STORAGE_ERROR;
        }
        fetchers.remove(command.id());
        if (command.delete()) {
            replicas.remove(command.id());
            logs.delete(command.id());
        } else {
            replica.ifPresent(Replica::stop);
        }
        return ErrorCode.NONE;
    }

    /**
     * From now on, a replica that is put out of its ISR does not fetch. If it did, its leader would propose it again,
     * and hold writes for it until a controller had refused. Any thread may call this.
     */
    public void beginLeaving() {
        leaving = true;
    }

    /** Stops leading until the controller gives the roles out again, as others may lead by now. */
    public void stepDown() {
        replicas.all().stream().filter(Replica::isLeader).forEach(Replica::stop);
    }

    /** Gives up the replicas of a failed directory. */
    public void abandon(Collection<TopicPartition> offline) {
        for (TopicPartition id : offline) {
            fetchers.remove(id);
            replicas.remove(id);
        }
        fetchers.applyChanges();
    }

    /** Passes over a replica whose topic is known to have another id than its log. */
    public void configure(Map<String, TopicPolicy> policies, Map<String, Uuid> topicIds) {
        for (Replica replica : replicas.all()) {
            TopicPolicy policy = policies.get(replica.id().topic());
            Uuid own = replica.log().topicId();
            if (policy != null
                    && (own.isZero()
                            || own.equals(topicIds.getOrDefault(replica.id().topic(), own)))) {
                ThrottledReplicas throttled = replica.policy().throttledLeaders();
                replicas.configure(replica, policy);
                if (!throttled.equals(policy.throttledLeaders())) {
                    replica.announce(ReplicaWatcher.Change.THROTTLE);
                }
            }
        }
        fetchers.onThrottleChanged();
    }

    /** Sets the bytes a second for throttled replicas that are out of sync; {@link RateLimit#NONE} leaves it to their reassignments. */
    public void throttle(long leaderRate, long followerRate) {
        throttleRates.configure(leaderRate, followerRate);
    }

    /** Sets the connections on which this broker fetches from each leader. */
    public void resizeFetchers(int perLeader) {
        fetchers.resize(perLeader);
    }

    /** No append starts after this returns, so the logs can be closed. */
    @Override
    public void close() {
        lagCheck.cancel();
        impairments.close();
        fetchers.close();
        replicas.all().forEach(Replica::stop);
    }

    private static ErrorCode outcomeOf(Supplier<ErrorCode> command) {
        try {
            return command.get();
        } catch (ApiException refusal) {
            return refusal.code();
        }
    }
}
