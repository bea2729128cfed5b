package io.rookery.console.visitor;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.api.BrokerContext;
import io.rookery.api.route.AuditEntry;
import io.rookery.api.route.Auditor;
import io.rookery.protocol.Address;
import io.rookery.protocol.Bytes;
import io.rookery.protocol.message.RequestChannel;
import io.rookery.protocol.message.RequestHeader;
import io.rookery.protocol.message.VisitorEnvelopeRequest;
import io.rookery.protocol.message.VisitorEnvelopeResponse;
import io.rookery.runtime.Timer;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * Carries visitors' requests to any broker: in process to this one, and in an envelope to the others. A connection
 * carries one request at a time, and is kept briefly for the next, so that a search does not log in for each step.
 */
public final class VisitorChannels {
    private static final long IDLE_MILLIS = 10_000;
    // So that the other broker's own account of a time-out arrives first.
    private static final int GRACE_MILLIS = 500;

    private record Idle(RequestChannel channel, Timer closer) {}

    private final BrokerContext context;
    private final VisitorSessions sessions;
    private final Auditor auditor;
    // Only on the lane.
    private final Map<Address, Deque<Idle>> idle = new HashMap<>();

    public VisitorChannels(BrokerContext context, VisitorSessions sessions, Auditor auditor) {
        this.context = context;
        this.sessions = sessions;
        this.auditor = auditor;
    }

    public BrokerContext context() {
        return context;
    }

    /** Where views and actions run, and where their requests' stages complete. */
    public Executor lane() {
        return sessions.lane();
    }

    /** The stage fails with a {@link ConsoleException} if the broker does not answer. */
    CompletionStage<VisitorEnvelopeResponse> exchange(int broker, Visitor visitor, Bytes message, int timeoutMillis) {
        if (broker == context.brokerId()) {
            return sessions.serve(visitor, message, timeoutMillis);
        }
        var envelope = new VisitorEnvelopeRequest(
                visitor.principal().type(), visitor.principal().name(), visitor.host(), timeoutMillis, message);
        return completedFuture(envelope).thenComposeAsync(filled -> forward(broker, filled), lane());
    }

    void audit(Visitor visitor, RequestHeader header, AuditEntry entry) {
        auditor.changed(sessions.contextOf(visitor, header), entry);
    }

    private CompletionStage<VisitorEnvelopeResponse> forward(int broker, VisitorEnvelopeRequest envelope) {
        Address address = context.metadata()
                .snapshot()
                .address(broker, context.settings().interBrokerListener())
                .orElseThrow(() -> new ConsoleException(503, "Broker " + broker + " is down."));
        RequestChannel channel = take(address);
        var isOver = new AtomicBoolean();
        Timer timeout = context.scheduler().after(envelope.timeoutMs() + GRACE_MILLIS, () -> {
            if (!isOver.getAndSet(true)) {
                channel.close();
            }
        });
        return channel.send(envelope, 0)
                .handleAsync(
                        (answer, failure) -> {
                            timeout.cancel();
                            if (failure != null) {
                                channel.close();
                                throw new ConsoleException(
                                        503,
                                        "Broker %d did not answer. It is in trouble, or runs Kafka or a release without the console."
                                                .formatted(broker));
                            }
                            if (!isOver.getAndSet(true)) {
                                keep(address, channel);
                            }
                            return answer;
                        },
                        lane());
    }

    private RequestChannel take(Address address) {
        Deque<Idle> kept = idle.get(address);
        if (kept == null || kept.isEmpty()) {
            return context.otherBrokers()
                    .connect(address, VisitorClient.CLIENT_ID, VisitorSessions.MAX_TIMEOUT_MILLIS + 2 * GRACE_MILLIS);
        }
        Idle latest = kept.removeLast();
        latest.closer().cancel();
        return latest.channel();
    }

    private void keep(Address address, RequestChannel channel) {
        Timer closer =
                context.scheduler().after(IDLE_MILLIS, () -> lane().execute(() -> closeIfIdle(address, channel)));
        idle.computeIfAbsent(address, any -> new ArrayDeque<>()).add(new Idle(channel, closer));
    }

    private void closeIfIdle(Address address, RequestChannel channel) {
        Deque<Idle> kept = idle.get(address);
        if (kept != null && kept.removeIf(each -> each.channel().equals(channel))) {
            channel.close();
            if (kept.isEmpty()) {
                idle.remove(address);
            }
        }
    }
}
