package io.rookery.controller;

import io.rookery.controller.context.ControllerEventQueue;
import io.rookery.registry.Registry;
import io.rookery.registry.RegistryException;
import io.rookery.runtime.Scheduler;
import java.util.concurrent.CompletionStage;
import java.util.function.Consumer;

/**
 * Notices that a controller's writes get no answer although its session lives, as when each of them breaks the connection.
 * No session would expire then, and no other broker could take over. Its state belongs to the event queue.
 */
final class WriteWatchdog {
    private static final int CHECK_MILLIS = 1_000;
    private static final int SESSIONS_OF_PATIENCE = 2;
    // An outage is no fault of this broker's, and the connection is up for a moment before the answers come.
    private static final int CHECKS_WHILE_CONNECTED = 3;

    private final Registry registry;
    private final Scheduler scheduler;
    private final ControllerEventQueue events;
    private final Consumer<Throwable> onFault;
    private int unanswered;
    private long silentMillis;
    private int connectedChecks;
    private boolean checking;

    WriteWatchdog(Registry registry, Scheduler scheduler, ControllerEventQueue events, Consumer<Throwable> onFault) {
        this.registry = registry;
        this.scheduler = scheduler;
        this.events = events;
        this.onFault = onFault;
    }

    /** Any thread may call this. */
    void watch(CompletionStage<?> write) {
        events.execute(() -> {
            unanswered++;
            write.whenCompleteAsync((outcome, failure) -> onAnswer(), events);
            if (!checking) {
                checkLater();
            }
        });
    }

    private void onAnswer() {
        events.checkOwner();
        unanswered--;
        silentMillis = 0;
        connectedChecks = 0;
    }

    private void checkLater() {
        events.checkOwner();
        checking = true;
        scheduler.after(CHECK_MILLIS, () -> events.execute(this::check));
    }

    private void check() {
        events.checkOwner();
        checking = false;
        if (unanswered == 0) {
            return;
        }
        silentMillis += CHECK_MILLIS;
        connectedChecks += registry.isConnected() ? 1 : 0;
        if (silentMillis >= (long) SESSIONS_OF_PATIENCE * registry.sessionTimeoutMillis()
                && connectedChecks >= CHECKS_WHILE_CONNECTED) {
            onFault.accept(new RegistryException(
                    "ZooKeeper has answered none of its writes for %d ms. Look at the log of ZooKeeper, and the network to it."
                            .formatted(silentMillis)));
        } else {
            checkLater();
        }
    }
}
