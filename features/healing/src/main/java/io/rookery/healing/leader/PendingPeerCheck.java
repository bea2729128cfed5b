package io.rookery.healing.leader;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.api.BrokerContext;
import io.rookery.registry.cluster.BrokerStore;
import io.rookery.registry.cluster.LiveBroker;
import io.rookery.registry.cluster.RookeryInfo;
import io.rookery.registry.handover.PeerCheck;
import io.rookery.registry.handover.PeerCheckStore;
import io.rookery.runtime.Stages;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One of this broker's peer checks, from the choice of the peers to their answers. It lives on the hand-over lane. */
final class PendingPeerCheck {
    private static final Logger LOG = LoggerFactory.getLogger(PendingPeerCheck.class);
    private static final int TICKS_FOR_LATE_ANSWERS = 3;
    private static final int FEWEST_PEERS = 2;

    /**
     * What to check.
     *
     * @param followers those whose word is wanted; empty for all brokers
     * @param controller as ZooKeeper last showed it
     */
    record Question(String name, Set<Integer> followers, int controller, boolean withDisks, int roundMillis) {}

    /**
     * How a check has ended.
     *
     * @param result empty if nobody could be asked
     * @param others every live broker but this one
     */
    record Outcome(Optional<PeerCheckResult> result, Set<Integer> others) {}

    private final BrokerContext context;
    private final Executor lane;
    private final PeerCheckStore store;
    private final Consumer<Outcome> listener;
    private Set<Integer> others = Set.of();
    private @Nullable PeerCheck opened;
    private int ticks;
    private boolean reading;
    private boolean cancelled;

    /** The listener runs once, on the lane, unless the check is cancelled. */
    PendingPeerCheck(BrokerContext context, Executor lane, Consumer<Outcome> listener) {
        this.context = context;
        this.lane = lane;
        this.store = new PeerCheckStore(context.registry());
        this.listener = listener;
    }

    // The registrations come from ZooKeeper, as the metadata of a broker that is cut off is stale.
    void open(Question question) {
        new BrokerStore(context.registry())
                .readLive(null)
                .thenComposeAsync(live -> open(question, live), lane)
                .whenCompleteAsync(this::endOnFailure, lane);
    }

    void tick() {
        PeerCheck check = opened;
        if (check == null || ++ticks <= PeerCheck.ROUNDS || reading) {
            return;
        }
        reading = true;
        boolean last = ticks >= PeerCheck.ROUNDS + TICKS_FOR_LATE_ANSWERS;
        store.readAnswers(check)
                .thenAcceptAsync(
                        answers -> {
                            reading = false;
                            if (last || answers.size() == check.participants().size()) {
                                end(Optional.of(new PeerCheckResult(check, answers)));
                            }
                        },
                        lane)
                .whenCompleteAsync(this::endOnFailure, lane);
    }

    void cancel() {
        cancelled = true;
        if (opened != null) {
            store.close(opened);
            opened = null;
        }
    }

    private CompletionStage<Void> open(Question question, List<LiveBroker> live) {
        int self = context.brokerId();
        others = live.stream().map(LiveBroker::id).filter(id -> id != self).collect(Collectors.toSet());
        List<Integer> able = live.stream()
                .filter(broker -> broker.info()
                        .rookery()
                        .filter(RookeryInfo::servesOwnApis)
                        .isPresent())
                .map(LiveBroker::id)
                .toList();
        // Any other controller would pass over the report.
        if (cancelled || !able.contains(question.controller())) {
            end(Optional.empty());
            return completedFuture(null);
        }
        List<Integer> peers =
                peersFor(question, able.stream().filter(id -> id != self).toList());
        var check = new PeerCheck(
                question.name(), self, peers, question.controller(), question.withDisks(), question.roundMillis());
        if (peers.isEmpty() && !check.withDisks()) {
            end(Optional.of(new PeerCheckResult(check, List.of())));
            return completedFuture(null);
        }
        return store.open(check)
                .thenRunAsync(
                        () -> {
                            opened = check;
                            if (cancelled) {
                                cancel();
                            }
                        },
                        lane);
    }

    /** When one follower fails, all its leaders may ask at once. So each asks as few brokers as it can. */
    private List<Integer> peersFor(Question question, List<Integer> able) {
        if (question.followers().isEmpty() || question.controller() == context.brokerId()) {
            return able;
        }
        Set<Integer> peers = new TreeSet<>(question.followers());
        peers.add(question.controller());
        peers.retainAll(able);
        for (int witness : able) {
            if (peers.size() < FEWEST_PEERS) {
                peers.add(witness);
            }
        }
        return List.copyOf(peers);
    }

    private void endOnFailure(@Nullable Object done, @Nullable Throwable failure) {
        if (failure != null && !cancelled) {
            LOG.warn(
                    "Broker {} cannot have its peers check it: {}",
                    context.brokerId(),
                    Stages.cause(failure).toString());
            end(Optional.empty());
        }
    }

    private void end(Optional<PeerCheckResult> result) {
        if (!cancelled) {
            cancel();
            listener.accept(new Outcome(result, others));
        }
    }
}
