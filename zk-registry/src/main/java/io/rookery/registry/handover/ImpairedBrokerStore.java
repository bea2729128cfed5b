package io.rookery.registry.handover;

import io.rookery.registry.Registry;
import io.rookery.registry.ZnodePaths;
import java.util.List;
import java.util.concurrent.CompletionStage;

/** The reports of slow and cut-off brokers. They go through ZooKeeper, as such a broker may not reach the controller. */
public final class ImpairedBrokerStore {
    private final NodeFolder reports;

    public ImpairedBrokerStore(Registry registry) {
        reports = new NodeFolder(registry, ZnodePaths.IMPAIRED_BROKERS);
    }

    public CompletionStage<Void> put(ImpairedBroker report) {
        return reports.putEphemeral(nameOf(report), report.toJson());
    }

    public CompletionStage<Void> withdraw(ImpairedBroker report) {
        return reports.delete(nameOf(report));
    }

    /** The watch is for the next report that comes, changes or goes. */
    public CompletionStage<List<ImpairedBroker>> readAll(Runnable watch) {
        return reports.names(watch).thenCompose(names -> reports.read(names, watch, ImpairedBroker::of));
    }

    // With the epoch in its name, a node that an earlier session has left behind is never in the way.
    private static String nameOf(ImpairedBroker report) {
        return report.id() + "-" + report.epoch();
    }
}
