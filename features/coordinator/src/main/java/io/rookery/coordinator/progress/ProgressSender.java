package io.rookery.coordinator.progress;

import io.rookery.api.BrokerContext;
import io.rookery.api.coordinator.CoordinatorTopic;
import io.rookery.api.metadata.ClusterSnapshot;
import io.rookery.api.metadata.PartitionMetadata;
import io.rookery.api.peer.PeerCalls;
import io.rookery.protocol.ApiException;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.LeaderAndEpoch;
import io.rookery.protocol.message.AccessProgressRequest.Call;
import io.rookery.protocol.message.AccessProgressResponse.Answer;
import io.rookery.runtime.Clock;
import io.rookery.runtime.LogThrottle;
import io.rookery.runtime.Stages;
import io.rookery.runtime.Stripes;
import io.rookery.runtime.Timer;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Takes calls to the leaders of the store's partitions, again and again until they are answered. It creates the topic if
 * there is none. Any thread may call, and nothing is sent or completed under a lock.
 */
final class ProgressSender {
    private static final Logger LOG = LoggerFactory.getLogger(ProgressSender.class);
    // Only for a leader that stays silent and yet stays the leader: a new one is tried at once.
    private static final int SILENCE_MILLIS = 10_000;
    private static final long SHORTEST_PAUSE_MILLIS = 10;
    private static final long LONGEST_PAUSE_MILLIS = 1000;
    private static final int WAIT_PER_PAUSE = 8;
    private static final long CREATION_PAUSE_MILLIS = 1000;
    private static final long WARNING_MILLIS = 10_000;

    /** Its own lock guards what changes. */
    private static final class Unanswered {
        private final Call call;
        private final long startMillis;
        private final CompletableFuture<Answer> answer = new CompletableFuture<>();
        private @Nullable LeaderAndEpoch term;
        private long termSinceMillis;
        private int attempts;
        private boolean warned;
        private Timer retry = Timer.NONE;

        Unanswered(Call call, long startMillis) {
            this.call = call;
            this.startMillis = startMillis;
        }
    }

    private final BrokerContext context;
    private final CoordinatorTopic topic;
    private final Function<Call, CompletionStage<Answer>> local;
    private final PeerCalls<Call, Answer> peers;
    private final Clock clock;
    private final LogThrottle log;
    // Each is its own lock, and has the oldest first. Every acknowledgement of a queue comes by here.
    private final Stripes<Set<Unanswered>> calls = new Stripes<>(LinkedHashSet::new);
    private long nextCreationMillis;
    private volatile boolean closed;

    ProgressSender(BrokerContext context, CoordinatorTopic topic, Function<Call, CompletionStage<Answer>> local) {
        this.context = context;
        this.topic = topic;
        this.local = local;
        peers = new PeerCalls<>(context, "progress", SILENCE_MILLIS, new ProgressMessages());
        clock = context.environment().clock();
        log = new LogThrottle(LOG::warn, clock::monotonicMillis);
    }

    /**
     * Completes with an answer that is a success or a conflict, and fails with any other. The caller gives up by
     * completing the future.
     */
    CompletableFuture<Answer> send(Call call) {
        var unanswered = new Unanswered(call, clock.monotonicMillis());
        Set<Unanswered> stripe = calls.own();
        synchronized (stripe) {
            if (closed) {
                return CompletableFuture.failedFuture(stopping());
            }
            stripe.add(unanswered);
        }
        unanswered.answer.whenComplete((answer, failure) -> forget(unanswered, stripe));
        attempt(unanswered, false);
        return unanswered.answer;
    }

    /** One attempt. */
    CompletionStage<Answer> sendTo(int broker, Call call) {
        return broker == context.brokerId() ? local.apply(call) : peers.send(broker, call);
    }

    /** The calls whose partition has a new leader go there at once, whatever becomes of their earlier attempts. */
    void onMetadataChanged() {
        List<Unanswered> waiting = waiting();
        if (!waiting.isEmpty()) {
            context.scheduler().workers().execute(() -> waiting.forEach(call -> attempt(call, true)));
        }
    }

    long longestWaitMillis() {
        long nowMillis = clock.monotonicMillis();
        return waiting().stream()
                .mapToLong(call -> nowMillis - call.startMillis)
                .reduce(0, Math::max);
    }

    void close() {
        closed = true;
        waiting().forEach(call -> call.answer.completeExceptionally(stopping()));
        peers.close();
    }

    private List<Unanswered> waiting() {
        List<Unanswered> waiting = new ArrayList<>();
        for (Set<Unanswered> stripe : calls.all()) {
            synchronized (stripe) {
                waiting.addAll(stripe);
            }
        }
        return waiting;
    }

    private static void forget(Unanswered call, Set<Unanswered> stripe) {
        synchronized (stripe) {
            stripe.remove(call);
        }
        synchronized (call) {
            call.retry.cancel();
        }
    }

    private void attempt(Unanswered call, boolean onlyInNewTerm) {
        ClusterSnapshot cluster;
        LeaderAndEpoch term;
        int attempt;
        synchronized (call) {
            cluster = context.metadata().snapshot();
            term = topic.partitionOf(call.call.owner(), cluster)
                    .flatMap(cluster::partition)
                    .map(PartitionMetadata::term)
                    .orElse(LeaderAndEpoch.UNKNOWN);
            boolean isNewTerm = !term.equals(call.term);
            if (call.answer.isDone() || (onlyInNewTerm && !isNewTerm)) {
                return;
            }
            if (isNewTerm) {
                call.term = term;
                call.termSinceMillis = clock.monotonicMillis();
            }
            call.retry.cancel();
            attempt = ++call.attempts;
        }
        if (term.leader() != LeaderAndEpoch.NO_LEADER) {
            sendTo(term.leader(), call.call).whenComplete((answer, failure) -> {
                if (failure != null) {
                    retryLater(
                            call, attempt, String.valueOf(Stages.cause(failure).getMessage()));
                } else {
                    receive(call, attempt, answer);
                }
            });
        } else if (cluster.topic(topic.name()).isPresent()) {
            retryLater(call, attempt, "It has no leader.");
        } else {
            createTopic(cluster, call);
            retryLater(call, attempt, "The topic has not been created yet.");
        }
    }

    private void receive(Unanswered call, int attempt, Answer answer) {
        ErrorCode code = answer.errorCode();
        if (code == ErrorCode.NONE || code == ProgressMessages.CONFLICT) {
            call.answer.complete(answer);
        } else if (code == ErrorCode.NOT_COORDINATOR || code == ErrorCode.COORDINATOR_NOT_AVAILABLE) {
            retryLater(call, attempt, String.valueOf(answer.errorMessage()));
        } else {
            call.answer.completeExceptionally(new ApiException(code, String.valueOf(answer.errorMessage())));
        }
    }

    /** The pause is a fraction of the wait so far, which keeps a failover short and a long outage quiet. */
    private void retryLater(Unanswered call, int attempt, String reason) {
        synchronized (call) {
            if (attempt != call.attempts || call.answer.isDone()) {
                return;
            }
            long nowMillis = clock.monotonicMillis();
            if (!call.warned && nowMillis - call.startMillis >= WARNING_MILLIS) {
                call.warned = true;
                log.log("A partition of " + topic.name() + " is unavailable, and what needs it waits. " + reason);
            }
            long pauseMillis = Math.min(
                    LONGEST_PAUSE_MILLIS,
                    Math.max(SHORTEST_PAUSE_MILLIS, (nowMillis - call.termSinceMillis) / WAIT_PER_PAUSE));
            call.retry = context.scheduler()
                    .after(pauseMillis, () -> context.scheduler().workers().execute(() -> attempt(call, false)));
        }
    }

    private void createTopic(ClusterSnapshot cluster, Unanswered call) {
        // A broker that has yet to hear from the controller knows neither the topics nor the other brokers.
        if (!cluster.brokers().containsKey(context.brokerId())) {
            return;
        }
        if (!context.features().areOn()) {
            call.answer.completeExceptionally(new ApiException(
                    ErrorCode.UNSUPPORTED_VERSION,
                    "This feature is off while the cluster can still be handed back to Kafka."
                            + " Run `rookery takeover finish`."));
        } else if (isCreationDue()) {
            topic.create();
        }
    }

    private synchronized boolean isCreationDue() {
        long nowMillis = clock.monotonicMillis();
        boolean due = nowMillis >= nextCreationMillis;
        if (due) {
            nextCreationMillis = nowMillis + CREATION_PAUSE_MILLIS;
        }
        return due;
    }

    private static ApiException stopping() {
        return new ApiException(ErrorCode.BROKER_NOT_AVAILABLE, "The broker is stopping.");
    }
}
