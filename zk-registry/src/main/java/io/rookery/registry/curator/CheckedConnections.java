package io.rookery.registry.curator;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.registry.ConnectionCheck;
import io.rookery.registry.RegistryClosedException;
import io.rookery.registry.Znode;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;
import org.apache.zookeeper.KeeperException.Code;
import org.apache.zookeeper.ZooKeeper;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the pipeline off each connection until that has passed its check. A check for each session would not do: a
 * ZooKeeper that was restored from a backup can still know the session.
 */
final class CheckedConnections {
    private final RequestPipeline pipeline;
    private final Function<String, RequestPipeline.AsyncCall<Optional<Znode>>> reads;
    private @Nullable ConnectionCheck check;
    private @Nullable ZooKeeper handle;
    // Rises with each connection and each new check, which voids the check that is under way.
    private long attempt;
    private volatile boolean admitted;

    CheckedConnections(RequestPipeline pipeline, Function<String, RequestPipeline.AsyncCall<Optional<Znode>>> reads) {
        this.pipeline = pipeline;
        this.reads = reads;
    }

    void require(ConnectionCheck next) {
        synchronized (this) {
            check = next;
        }
        begin();
    }

    /** The handle is null while there is no connection. */
    void onConnection(@Nullable ZooKeeper connected) {
        synchronized (this) {
            handle = connected;
        }
        begin();
    }

    boolean isAdmitted() {
        return admitted;
    }

    // Requests are sent outside the lock: a dying client runs callbacks under locks of its own.
    private void begin() {
        ZooKeeper target;
        ConnectionCheck toPass;
        long own;
        synchronized (this) {
            own = ++attempt;
            target = handle;
            toPass = check;
            admitted = false;
            pipeline.useHandle(null);
        }
        if (target != null) {
            CompletionStage<?> passed =
                    toPass == null ? completedFuture(null) : toPass.admit(path -> read(target, own, path));
            passed.thenRun(() -> admit(target, own));
        }
    }

    private void admit(ZooKeeper target, long own) {
        synchronized (this) {
            if (own == attempt) {
                admitted = true;
                pipeline.useHandle(target);
            }
        }
        pipeline.sendWaiting();
    }

    private CompletionStage<Optional<Znode>> read(ZooKeeper target, long own, String path) {
        var result = new CompletableFuture<Optional<Znode>>();
        // The server may lag behind its ensemble. It answers a client's requests in order.
        target.sync("/", (code, synced, context) -> {}, null);
        reads.apply(path).send(target, (code, reader) -> {
            if (RequestPipeline.isLoss(Code.get(code)) || !isCurrent(own)) {
                result.completeExceptionally(new RegistryClosedException());
            } else {
                RequestPipeline.complete(result, Code.get(code), reader);
            }
        });
        return result;
    }

    private synchronized boolean isCurrent(long own) {
        return own == attempt;
    }
}
