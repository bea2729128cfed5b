package io.rookery.healing.leader;

import io.rookery.api.BrokerContext;
import io.rookery.log.manager.LogManager;
import io.rookery.protocol.Address;
import io.rookery.protocol.Bytes;
import io.rookery.protocol.message.EchoRequest;
import io.rookery.protocol.message.RequestChannel;
import io.rookery.registry.StandingWatch;
import io.rookery.registry.handover.PeerCheck;
import io.rookery.registry.handover.PeerCheckAnswer;
import io.rookery.registry.handover.PeerCheckStore;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/** Does this broker's part in each open peer check. It lives on the hand-over lane. */
final class PeerCheckResponder {
    private static final int ECHO_VERSION = 0;

    private final BrokerContext context;
    private final Executor lane;
    private final PeerCheckStore store;
    private final StandingWatch watch;
    // Shared by the checks, so that a hung disk takes one thread however many ask.
    private final RepeatedProbe disk;
    private final Map<PeerCheck, Measurement> open = new LinkedHashMap<>();
    private volatile boolean closed;

    PeerCheckResponder(BrokerContext context, LogManager logs, Executor lane) {
        this.context = context;
        this.lane = lane;
        this.store = new PeerCheckStore(context.registry());
        this.watch = new StandingWatch(
                context.registry(), onChange -> store.readOpen(onChange).thenAcceptAsync(this::follow, lane));
        this.disk = new RepeatedProbe(
                () -> CompletableFuture.runAsync(
                        () -> probe(logs), context.scheduler().diskWorkers()),
                lane);
    }

    void start() {
        watch.start();
    }

    void close() {
        closed = true;
        watch.cancel();
        lane.execute(() -> follow(List.of()));
    }

    private void follow(List<PeerCheck> checks) {
        open.forEach((check, measurement) -> {
            if (!checks.contains(check)) {
                measurement.withdraw();
            }
        });
        open.keySet().retainAll(checks);
        for (PeerCheck check : checks) {
            if (!closed && check.participants().contains(context.brokerId()) && !open.containsKey(check)) {
                var measurement = new Measurement(check);
                open.put(check, measurement);
                measurement.nextRound(PeerCheck.ROUNDS);
            }
        }
    }

    private void probe(LogManager logs) {
        try {
            if (!closed) {
                logs.probeDisks();
            }
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    /** The probes for one check. They are counted in rounds, so that a pause of this broker is not held against another. */
    private final class Measurement {
        private final PeerCheck check;
        private final List<RequestChannel> channels = new ArrayList<>();
        private final Map<Integer, RepeatedProbe> links = new TreeMap<>();
        private final int diskSuccessesBefore = disk.successes();
        private @Nullable CompletionStage<Void> answered;
        private boolean withdrawn;

        Measurement(PeerCheck check) {
            this.check = check;
            var echo = new EchoRequest(Bytes.wrap(new byte[context.settings().get(HandoverSettings.PROBE_BYTES)]));
            for (int target : PeerCheckResult.targetsOf(context.brokerId(), check)) {
                context.metadata()
                        .snapshot()
                        .node(target, context.settings().interBrokerListener())
                        .ifPresent(node -> {
                            RequestChannel channel =
                                    context.otherBrokers().connect(new Address(node.host(), node.port()), "check");
                            channels.add(channel);
                            links.put(target, new RepeatedProbe(() -> channel.send(echo, ECHO_VERSION), lane));
                        });
            }
        }

        void nextRound(int left) {
            if (withdrawn) {
                return;
            }
            if (left == 0) {
                answer();
                return;
            }
            links.values().forEach(RepeatedProbe::nextRound);
            if (check.withDisks()) {
                disk.nextRound();
            }
            context.scheduler().after(check.roundMillis(), () -> lane.execute(() -> nextRound(left - 1)));
        }

        void withdraw() {
            withdrawn = true;
            channels.forEach(RequestChannel::close);
            if (answered != null) {
                answered.thenCompose(done -> store.withdrawAnswer(check, context.brokerId()));
            }
        }

        private void answer() {
            Map<Integer, Integer> successes = new TreeMap<>();
            links.forEach((target, link) -> successes.put(target, link.successes()));
            answered = store.answer(
                    check, new PeerCheckAnswer(context.brokerId(), successes, disk.successes() - diskSuccessesBefore));
            channels.forEach(RequestChannel::close);
            channels.clear();
        }
    }
}
