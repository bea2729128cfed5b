package io.rookery.coordinator.verification;

import io.rookery.protocol.Address;
import io.rookery.protocol.message.RequestChannel;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Carries verifications to one other broker. Each leaves at once if a connection is idle; those that find none share the
 * next request. There are several connections because a coordinator may hold a request, and all behind it, for a while.
 */
final class VerificationSender implements AutoCloseable {
    private static final int CONNECTIONS = 4;
    private static final int VERSION = 5;

    private final Address address;
    private final List<RequestChannel> channels;

    // Used as a stack, so that under a light load only one connection is ever opened.
    private final Deque<RequestChannel> idle;
    private final List<PendingVerification> waiting = new ArrayList<>();

    VerificationSender(Address address, Function<Address, RequestChannel> connect) {
        this.address = address;
        channels =
                Stream.generate(() -> connect.apply(address)).limit(CONNECTIONS).toList();
        idle = new ArrayDeque<>(channels);
    }

    Address address() {
        return address;
    }

    void ask(PendingVerification verification) {
        synchronized (this) {
            waiting.add(verification);
        }
        sendWaiting();
    }

    /** Fails the verifications that are under way, and with them those that wait. */
    @Override
    public void close() {
        channels.forEach(RequestChannel::close);
    }

    private void sendWaiting() {
        Map<String, PendingVerification> batch = new LinkedHashMap<>();
        RequestChannel channel;
        synchronized (this) {
            if (waiting.isEmpty() || idle.isEmpty()) {
                return;
            }
            channel = idle.pop();
            waiting.forEach(
                    verification -> batch.putIfAbsent(verification.question().transactionalId(), verification));
            waiting.removeIf(verification ->
                    verification.equals(batch.get(verification.question().transactionalId())));
        }
        Collection<PendingVerification> sent = batch.values();
        channel.send(PendingVerification.request(sent), VERSION).whenComplete((response, failure) -> {
            synchronized (this) {
                idle.push(channel);
            }
            PendingVerification.settle(sent, response);
            sendWaiting();
        });
    }
}
