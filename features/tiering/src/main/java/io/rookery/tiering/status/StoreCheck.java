package io.rookery.tiering.status;

import io.rookery.api.BrokerContext;
import io.rookery.runtime.Stages;
import io.rookery.tiering.layout.PartitionFolder;
import io.rookery.tiering.store.ObjectStore;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Names a wrong bucket or key at the start, and asks again until the store has worked once. The broker serves meanwhile. */
public final class StoreCheck {
    private static final Logger LOG = LoggerFactory.getLogger(StoreCheck.class);
    private static final long RETRY_MILLIS = 5000;

    private final BrokerContext context;
    private final ObjectStore store;
    private final AtomicBoolean started = new AtomicBoolean();
    private volatile Optional<String> trouble = Optional.empty();
    private volatile boolean closed;

    public StoreCheck(BrokerContext context, ObjectStore store) {
        this.context = context;
        this.store = store;
    }

    /** Only the first call counts. */
    public void start() {
        if (started.compareAndSet(false, true)) {
            ask();
        }
    }

    public void close() {
        closed = true;
    }

    Optional<String> trouble() {
        return trouble;
    }

    private void ask() {
        store.list(PartitionFolder.clusterPrefix(context.clusterId()) + "probes/", "", 1)
                .whenComplete((keys, failure) -> {
                    Optional<String> found = Optional.ofNullable(failure)
                            .map(thrown -> String.valueOf(Stages.cause(thrown).getMessage()));
                    if (closed) {
                        return;
                    }
                    if (!found.equals(trouble)) {
                        found.ifPresentOrElse(
                                reason -> LOG.error(
                                        "Remote storage does not work, so nothing is uploaded and old records cannot be read. {}",
                                        reason),
                                () -> LOG.info("Remote storage works now"));
                    }
                    trouble = found;
                    if (found.isPresent()) {
                        context.scheduler().after(RETRY_MILLIS, this::ask);
                    }
                });
    }
}
