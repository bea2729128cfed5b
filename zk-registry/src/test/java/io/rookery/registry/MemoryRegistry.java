package io.rookery.registry;

import io.rookery.registry.MemoryZooKeeper.Watch;
import io.rookery.registry.Znode.Owner;
import io.rookery.runtime.Scheduler;
import io.rookery.runtime.Stages;
import io.rookery.runtime.Timer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One client of a {@link MemoryZooKeeper}, with the faults that a test can deal it. */
public final class MemoryRegistry implements Registry {
    private final MemoryZooKeeper server;
    private final Scheduler serverScheduler;
    private final Executor outbound;
    private final Executor inbound;
    private final Queue<Runnable> requests = new ArrayDeque<>();
    private final Queue<Runnable> deliveries = new ArrayDeque<>();
    private final Set<CompletableFuture<?>> open = new LinkedHashSet<>();
    private final List<Runnable> expiryListeners = new CopyOnWriteArrayList<>();
    private final Set<Long> ownSessions = new HashSet<>();
    private Predicate<List<ZnodeOperation>> losesReply = operations -> false;
    private Consumer<List<ZnodeOperation>> beforeWrite = operations -> {};
    private Function<List<ZnodeOperation>, Optional<CompletionStage<WriteOutcome>>> interceptor =
            operations -> Optional.empty();
    private Timer expiry = Timer.NONE;
    private @Nullable ConnectionCheck check;
    private long connection;
    private boolean admitted = true;
    private long session;
    private boolean cutOff;
    private boolean requestsPass;
    private boolean closed;

    MemoryRegistry(MemoryZooKeeper server, Scheduler serverScheduler, Executor inbound) {
        this.server = server;
        this.serverScheduler = serverScheduler;
        this.outbound = serverScheduler.lane("requests");
        this.inbound = inbound;
        openSession();
    }

    /** The server ends the session now. The client learns of it at once, or when it is healed. */
    public void expireSession() {
        long ended = session;
        replaceSession();
        server.endSession(ended);
    }

    /** The client gives its session up, as after a long outage, while the server keeps it for one more time-out. */
    public void abandonSession() {
        long abandoned = session;
        replaceSession();
        serverScheduler.after(sessionTimeoutMillis(), () -> server.endSession(abandoned));
    }

    /** Nothing passes either way, as if the process were frozen or killed. The session expires after its time-out. */
    public void cutOff() {
        requestsPass = false;
        if (!cutOff) {
            cutOff = true;
            expiry = serverScheduler.after(sessionTimeoutMillis(), this::expireSession);
        }
    }

    /** As {@link #cutOff}, but requests still reach the server. */
    public void cutOffReplies() {
        cutOff();
        requestsPass = true;
    }

    /** As while the server is down: nothing passes, and the session does not age. */
    public void suspend() {
        cutOff();
        expiry.cancel();
    }

    public void heal() {
        boolean reconnects = cutOff;
        cutOff = false;
        expiry.cancel();
        deliveries.forEach(held -> inbound.execute(() -> runNext(deliveries)));
        if (reconnects) {
            checkConnection();
        }
    }

    /** The next write that touches a path with this prefix is applied, loses its reply and is sent again. */
    public void loseNextReply(String pathPrefix) {
        losesReply = operations ->
                operations.stream().anyMatch(operation -> operation.path().startsWith(pathPrefix));
    }

    /** From now on the writes that match are not applied, and end as this stage does, which may be never. */
    public void answerWrites(Predicate<List<ZnodeOperation>> which, CompletionStage<WriteOutcome> answer) {
        interceptor = operations -> which.test(operations) ? Optional.of(answer) : Optional.empty();
    }

    public void applyAllWrites() {
        interceptor = operations -> Optional.empty();
    }

    /** The observer runs at the server, just before each of this client's writes. */
    public void beforeWrite(Consumer<List<ZnodeOperation>> observer) {
        beforeWrite = observer;
    }

    @Override
    public CompletionStage<Optional<Znode>> read(String path, @Nullable Runnable watch) {
        return request(() -> {
            if (watch != null) {
                server.watchData(path, new Watch(this, session, watch));
            }
            return server.read(path, this::owner);
        });
    }

    @Override
    public CompletionStage<List<Optional<Znode>>> readAll(List<String> paths, int bytesEach) {
        return Stages.all(paths.stream().map(this::read).toList());
    }

    @Override
    public CompletionStage<List<String>> children(String path, @Nullable Runnable watch) {
        return request(() -> {
            if (watch != null) {
                server.watchChildren(path, new Watch(this, session, watch));
            }
            server.noteListing(path);
            return server.children(path);
        });
    }

    @Override
    public CompletionStage<Void> watchTree(String path, Consumer<String> listener) {
        return request(() -> {
            server.watchTree(new MemoryZooKeeper.TreeWatch(this, session, path, listener));
            return null;
        });
    }

    @Override
    public void checkConnections(ConnectionCheck next) {
        check = next;
        checkConnection();
    }

    @Override
    public CompletionStage<Void> catchUp() {
        return request(() -> true).thenAccept(done -> {});
    }

    @Override
    public CompletionStage<WriteOutcome> write(List<ZnodeOperation> operations) {
        if (ZnodeOperation.sizeInBytes(operations) > MAX_WRITE_BYTES) {
            return CompletableFuture.failedFuture(new TooLargeException("The write exceeds ZooKeeper's limit"));
        }
        Optional<CompletionStage<WriteOutcome>> instead = interceptor.apply(operations);
        if (instead.isPresent()) {
            return catchUp().thenCompose(inTurn -> instead.get());
        }
        return request(() -> {
            beforeWrite.accept(operations);
            if (losesReply.test(operations)) {
                losesReply = later -> false;
                server.apply(session, operations);
            }
            return server.apply(session, operations);
        });
    }

    @Override
    public CompletionStage<List<WriteOutcome>> writeEach(
            List<ZnodeOperation> guard, List<List<ZnodeOperation>> changes) {
        List<ZnodeOperation> operations = new ArrayList<>(guard);
        changes.forEach(operations::addAll);
        return write(operations).thenApply(outcome -> Collections.nCopies(changes.size(), outcome));
    }

    @Override
    public void endSession() {
        outbound.execute(this::expireSession);
    }

    @Override
    public Subscription onSessionExpired(Runnable listener) {
        expiryListeners.add(listener);
        return () -> expiryListeners.remove(listener);
    }

    @Override
    public boolean isConnected() {
        return !cutOff && !closed && admitted;
    }

    @Override
    public int sessionTimeoutMillis() {
        return server.sessionTimeoutMillis();
    }

    @Override
    public void close() {
        closed = true;
        if (!cutOff) {
            server.endSession(session);
        }
        List.copyOf(open).forEach(result -> result.completeExceptionally(new RegistryClosedException()));
    }

    void fire(Watch watch) {
        if (watch.session() == session) {
            deliver(watch.action());
        }
    }

    private <T> CompletionStage<T> request(Supplier<T> atServer) {
        if (closed) {
            return CompletableFuture.failedFuture(new RegistryClosedException());
        }
        var result = new CompletableFuture<T>();
        open.add(result);
        requests.add(() -> {
            T answer = atServer.get();
            deliver(() -> {
                open.remove(result);
                result.complete(answer);
            });
        });
        outbound.execute(() -> runNext(requests));
        return result;
    }

    private void deliver(Runnable delivery) {
        deliveries.add(delivery);
        inbound.execute(() -> runNext(deliveries));
    }

    private void runNext(Queue<Runnable> queue) {
        boolean passes = queue == requests ? admitted && (!cutOff || requestsPass) : !cutOff;
        if (passes && !closed && !queue.isEmpty()) {
            queue.remove().run();
        }
    }

    void replaceSession() {
        expiry.cancel();
        openSession();
        deliver(() -> expiryListeners.forEach(Runnable::run));
        checkConnection();
    }

    private void checkConnection() {
        long own = ++connection;
        admitted = check == null;
        if (admitted) {
            sendHeld();
            return;
        }
        deliver(() -> {
            if (own == connection) {
                check.admit(path -> readUnchecked(own, path)).thenRun(() -> {
                    if (own == connection) {
                        admitted = true;
                        sendHeld();
                    }
                });
            }
        });
    }

    private CompletionStage<Optional<Znode>> readUnchecked(long own, String path) {
        var result = new CompletableFuture<Optional<Znode>>();
        outbound.execute(() -> {
            Optional<Znode> node = server.read(path, this::owner);
            deliver(() -> {
                if (own == connection) {
                    result.complete(node);
                } else {
                    result.completeExceptionally(new RegistryClosedException());
                }
            });
        });
        return result;
    }

    private void sendHeld() {
        requests.forEach(held -> outbound.execute(() -> runNext(requests)));
    }

    private void openSession() {
        session = server.openSession();
        ownSessions.add(session);
    }

    private Owner owner(long owner) {
        if (owner == 0) {
            return Owner.NONE;
        }
        if (owner == session) {
            return Owner.THIS_SESSION;
        }
        return ownSessions.contains(owner) ? Owner.EARLIER_SESSION : Owner.OTHER_SESSION;
    }
}
