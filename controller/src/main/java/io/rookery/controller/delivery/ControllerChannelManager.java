package io.rookery.controller.delivery;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.protocol.message.Request;
import io.rookery.protocol.message.Response;
import io.rookery.registry.Waits;
import io.rookery.registry.cluster.BrokerInfo;
import io.rookery.runtime.OwningExecutor;
import io.rookery.runtime.Scheduler;
import io.rookery.runtime.Stages;
import io.rookery.runtime.ThreadOwner;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A sender for each live broker. */
public final class ControllerChannelManager {
    private static final Logger LOG = LoggerFactory.getLogger(ControllerChannelManager.class);
    private static final int BRIEF_WAIT_MILLIS = 1_000;
    private static final int WAIT_PER_PARTITION_MILLIS = 2;

    private final Map<Integer, BrokerSender> senders = new TreeMap<>();
    private final ChannelFactory channels;
    private final String listener;
    private final Scheduler scheduler;
    private final OwningExecutor lane;
    private final ThreadOwner owner;

    public ControllerChannelManager(
            ChannelFactory channels, String listener, Scheduler scheduler, OwningExecutor lane, ThreadOwner owner) {
        this.channels = channels;
        this.listener = listener;
        this.scheduler = scheduler;
        this.lane = lane;
        this.owner = owner;
    }

    public void open(BrokerInfo broker) {
        owner.checkOwner();
        broker.endpoint(listener)
                .ifPresentOrElse(
                        endpoint -> senders.put(
                                broker.id(),
                                new BrokerSender(broker.id(), channels.open(endpoint.address()), scheduler, lane)),
                        () -> LOG.error(
                                "Broker {} does not advertise the listener {}, so the controller cannot reach it. Add that to its advertised.listeners.",
                                broker.id(),
                                listener));
    }

    /** What the broker has not answered yet goes to its new address, if it has one. */
    public void follow(BrokerInfo before, BrokerInfo after) {
        owner.checkOwner();
        after.endpoint(listener)
                .filter(endpoint -> !before.endpoint(listener).equals(Optional.of(endpoint)))
                .ifPresent(endpoint ->
                        to(after.id()).ifPresent(sender -> sender.redirect(channels.open(endpoint.address()))));
    }

    /** Drops what the broker has not answered yet: its successor is told everything afresh. */
    public void close(int broker) {
        owner.checkOwner();
        BrokerSender sender = senders.remove(broker);
        if (sender != null) {
            sender.close();
        }
    }

    public void closeAll() {
        List.copyOf(senders.keySet()).forEach(this::close);
    }

    /**
     * Completes when the brokers within reach have applied all that was sent to them. A slow one gets a brief time,
     * which grows with the partitions that it has to work through.
     */
    public CompletionStage<Void> applied(int partitions, long limitMillis) {
        owner.checkOwner();
        long waitMillis = Math.min(limitMillis, BRIEF_WAIT_MILLIS + (long) WAIT_PER_PARTITION_MILLIS * partitions);
        return atMost(
                waitMillis,
                Stages.all(senders.values().stream().map(BrokerSender::settled).toList()));
    }

    /** Completes when the brokers have answered, or when the time is up. */
    public CompletionStage<Void> atMost(long millis, CompletionStage<?> answers) {
        return Waits.atMost(millis, answers, scheduler);
    }

    /** The question queues behind the broker's commands, and is dropped if the broker leaves. */
    public <R extends Response> void ask(int broker, Request<R> question, int version, Consumer<R> onReply) {
        to(broker).ifPresent(sender -> sender.send(question, version, onReply));
    }

    /** As {@link #ask}, but it completes with nothing as soon as the broker leaves or proves to be out of reach. */
    public <R extends Response> CompletionStage<Optional<R>> tryAsk(int broker, Request<R> question, int version) {
        var answer = new CompletableFuture<Optional<R>>();
        to(broker)
                .filter(sender -> !sender.isFailing())
                .ifPresentOrElse(
                        sender -> {
                            sender.send(question, version, reply -> answer.complete(Optional.of(reply)));
                            sender.settled().thenRun(() -> answer.complete(Optional.empty()));
                        },
                        () -> answer.complete(Optional.empty()));
        return answer;
    }

    /** As {@link #ask}, for a question that is dropped if it fails. Completes when it is answered, or will not be soon. */
    public <R extends Response> CompletionStage<Void> askOnce(
            int broker, Request<R> question, int version, Consumer<R> onReply) {
        return to(broker)
                .map(sender -> sender.sendOnce(question, version, onReply))
                .orElse(completedFuture(null));
    }

    Optional<BrokerSender> to(int broker) {
        owner.checkOwner();
        return Optional.ofNullable(senders.get(broker));
    }
}
