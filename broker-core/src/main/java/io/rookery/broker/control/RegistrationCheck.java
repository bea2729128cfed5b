package io.rookery.broker.control;

import static io.rookery.registry.cluster.BrokerRegistration.NO_EPOCH;

import io.rookery.api.route.Handler;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.message.LeaderAndIsrRequest;
import io.rookery.protocol.message.LeaderAndIsrResponse;
import io.rookery.registry.cluster.BrokerRegistration;
import io.rookery.runtime.Clock;
import io.rookery.runtime.Scheduler;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * Whether this broker can be sure that it is still registered, and so that no other has taken over its partitions.
 * Nobody evicts it without a challenge and a wait. So if ZooKeeper shows no challenge, the broker is safe for that
 * wait, counted from when it asked. ZooKeeper is asked only while somebody wants to know. Any thread may use it.
 */
public final class RegistrationCheck {
    /** Less than an ensemble takes to replace a leader that has fallen silent. */
    private static final long QUORUM_MILLIS = 2000;

    /** ZooKeeper has shown the registration of this broker epoch to a request that left at this time. */
    private record Confirmation(long brokerEpoch, long monotonicMillis, long wallMillis) {}

    private final BrokerRegistration registration;
    private final Clock clock;
    private final Scheduler scheduler;
    private final long validMillis;
    private final AtomicBoolean asking = new AtomicBoolean();
    private final Map<Long, CompletableFuture<Void>> waiters = new LinkedHashMap<>();
    private long nextWaiter;
    private volatile Confirmation latest = new Confirmation(NO_EPOCH, 0, 0);
    private volatile long rolesEpoch = NO_EPOCH;

    public RegistrationCheck(BrokerRegistration registration, Clock clock, Scheduler scheduler) {
        this.registration = registration;
        this.clock = clock;
        this.scheduler = scheduler;
        // The rest is for the rounding and the drift of two machines' clocks.
        this.validMillis = registration.noticeMillis() * 9 / 10;
    }

    /** Asks ZooKeeper ahead of time, so that the answer stays true for a steady caller. */
    public boolean isSure() {
        Confirmation confirmation = latest;
        long age = ageOf(confirmation);
        boolean sure = age < validMillis && confirmation.brokerEpoch() == rolesEpoch && rolesEpoch != NO_EPOCH;
        if ((!sure || age >= validMillis / 2) && !asking.get() && asking.compareAndSet(false, true)) {
            ask(age >= QUORUM_MILLIS);
        }
        return sure;
    }

    /** Completes at a moment when {@link #isSure} holds. A caller that stops waiting must cancel it. */
    public CompletableFuture<Void> whenSure() {
        var waiter = new CompletableFuture<Void>();
        long number;
        synchronized (waiters) {
            number = nextWaiter++;
            waiters.put(number, waiter);
        }
        waiter.whenComplete((sure, cancelled) -> {
            synchronized (waiters) {
                waiters.remove(number);
            }
        });
        wakeWaiters();
        return waiter;
    }

    /**
     * Until the controller has given out the roles for a new registration, those from an earlier one may be stale. A
     * preview has only some of them, and may have been passed over.
     */
    public Handler<LeaderAndIsrRequest, LeaderAndIsrResponse> observing(
            Handler<LeaderAndIsrRequest, LeaderAndIsrResponse> roles) {
        return (caller, request) -> roles.handle(caller, request).thenApply(response -> {
            if (response.errorCode() == ErrorCode.NONE && !request.isPreview()) {
                rolesEpoch = request.brokerEpoch() == NO_EPOCH ? registration.epoch() : request.brokerEpoch();
                wakeWaiters();
            }
            return response;
        });
    }

    // The monotonic clock stands still while the machine is suspended. A jump of the other only costs a question.
    private long ageOf(Confirmation confirmation) {
        return Math.max(
                clock.monotonicMillis() - confirmation.monotonicMillis(),
                Math.abs(clock.wallMillis() - confirmation.wallMillis()));
    }

    private void ask(boolean ofQuorum) {
        long monotonicMillis = clock.monotonicMillis();
        long wallMillis = clock.wallMillis();
        registration.confirm(ofQuorum).whenComplete((brokerEpoch, failure) -> {
            if (failure == null && brokerEpoch != NO_EPOCH) {
                latest = new Confirmation(brokerEpoch, monotonicMillis, wallMillis);
                wakeWaiters();
            }
            scheduler.after(validMillis / 4, () -> {
                asking.set(false);
                wakeWaiters();
            });
        });
    }

    private void wakeWaiters() {
        List<CompletableFuture<Void>> woken;
        synchronized (waiters) {
            if (waiters.isEmpty() || !isSure()) {
                return;
            }
            woken = List.copyOf(waiters.values());
        }
        for (CompletableFuture<Void> waiter : woken) {
            if (isSure()) {
                waiter.complete(null);
            }
        }
    }
}
