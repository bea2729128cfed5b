package io.rookery.registry.cluster;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.registry.Json;
import io.rookery.registry.Operation;
import io.rookery.registry.Registry;
import io.rookery.registry.StandingWatch;
import io.rookery.registry.Subscription;
import io.rookery.registry.ZnodePaths;
import io.rookery.runtime.Clock;
import java.util.List;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;

/** A broker's standing bid for {@code /controller}. Its methods and its listener all run on the given lane. */
public final class Candidacy {
    /** Hears of each term's start and end, in turn. */
    public interface Listener {
        void elected(Mandate mandate);

        void deposed(String reason);
    }

    private final Registry registry;
    private final Executor lane;
    private final Clock clock;
    private final int brokerId;
    private final Listener listener;
    private final StandingWatch watch;
    private Subscription sessions = () -> {};
    private boolean inOffice;
    private boolean withdrawn;
    private long lastWinningZxid = -1;

    public Candidacy(Registry registry, Executor lane, Clock clock, int brokerId, Listener listener) {
        this.registry = registry;
        this.lane = lane;
        this.clock = clock;
        this.brokerId = brokerId;
        this.listener = listener;
        this.watch = new StandingWatch(registry, this::look);
    }

    /** The stage completes when this broker is in office, or has seen that another is. */
    public CompletionStage<?> start() {
        sessions = registry.onSessionExpired(() -> lane.execute(() -> leaveOffice("the ZooKeeper session expired")));
        return watch.start();
    }

    /** Ends the term, if any, and calls an election in which this broker stands like any other. */
    public void resign(String reason) {
        leaveOffice(reason);
        watch.lookAgain();
    }

    /** Ends the term, if any, frees the office and stands no more. */
    public CompletionStage<Void> withdraw() {
        withdrawn = true;
        sessions.cancel();
        leaveOffice("the broker is stopping");
        return watch.stop()
                .thenCompose(idle -> Ballot.read(registry, null))
                .thenCompose(ballot -> ballot.isOwn()
                        ? registry.write(ballot.vacate()).thenAccept(outcome -> {})
                        : completedFuture(null));
    }

    // The outcome of a write is always learnt by reading, so a lost reply changes nothing.
    private CompletionStage<Void> look(Runnable onChange) {
        return Ballot.read(registry, onChange)
                .thenApplyAsync(this::react, lane)
                .thenCompose(operations -> operations.isEmpty()
                        ? completedFuture(null)
                        : registry.write(operations).thenCompose(outcome -> look(onChange)));
    }

    /** Takes or leaves the office as the ballot says, and returns what is to be written next. */
    private List<Operation> react(Ballot ballot) {
        if (withdrawn) {
            return List.of();
        }
        if (ballot.isWon()) {
            long zxid = ballot.holder().orElseThrow().createdZxid();
            if (zxid != lastWinningZxid) {
                leaveOffice("a new election was held");
                lastWinningZxid = zxid;
                inOffice = true;
                listener.elected(new Mandate(
                        ballot.epoch(), ballot.epochNode().orElseThrow().version()));
            }
            if (inOffice) {
                return List.of();
            }
        }
        leaveOffice("this broker no longer holds " + ZnodePaths.CONTROLLER);
        if (ballot.isOwn()) {
            return ballot.vacate();
        }
        return ballot.holder().isEmpty() ? bid(ballot) : List.of();
    }

    private List<Operation> bid(Ballot ballot) {
        if (ballot.epochNode().isEmpty()) {
            return List.of(Operation.create(ZnodePaths.CONTROLLER_EPOCH, "0"));
        }
        String json = Json.text(Json.versioned(2)
                .put("brokerid", brokerId)
                .put("timestamp", Long.toString(clock.wallMillis()))
                .put("kraftControllerEpoch", -1));
        return List.of(
                Operation.createEphemeral(ZnodePaths.CONTROLLER, json),
                Operation.put(ZnodePaths.CONTROLLER_EPOCH, Integer.toString(ballot.epoch() + 1), ballot.epochNode()));
    }

    private void leaveOffice(String reason) {
        if (inOffice) {
            inOffice = false;
            listener.deposed(reason);
        }
    }
}
