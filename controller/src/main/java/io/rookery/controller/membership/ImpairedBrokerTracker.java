package io.rookery.controller.membership;

import io.rookery.controller.context.ControllerContext;
import io.rookery.controller.leader.Handovers;
import io.rookery.registry.handover.ImpairedBrokerStore;
import java.util.concurrent.CompletionStage;

/** Follows the reports of slow and cut-off brokers in ZooKeeper. */
public final class ImpairedBrokerTracker {
    private final ControllerContext context;
    private final Handovers handovers;
    private final ImpairedBrokerStore store;
    private final Runnable watch;

    public ImpairedBrokerTracker(ControllerContext context, Handovers handovers) {
        this.context = context;
        this.handovers = handovers;
        this.store = new ImpairedBrokerStore(context.registry());
        this.watch = () -> context.events().submit(this::refresh);
    }

    /** Only reads them. A new controller acts on them as it loads the partitions. */
    public CompletionStage<Void> load() {
        return store.readAll(watch).thenAcceptAsync(context.cluster()::noteImpairedBrokers, context.events());
    }

    private CompletionStage<Void> refresh() {
        return load().thenComposeAsync(
                        done -> handovers.relieve(context.cluster().partitions()), context.events());
    }
}
