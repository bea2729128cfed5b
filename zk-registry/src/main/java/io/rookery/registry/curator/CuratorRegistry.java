package io.rookery.registry.curator;

import static io.rookery.registry.curator.AuthFailureMessages.denied;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.registry.ConnectionCheck;
import io.rookery.registry.Registry;
import io.rookery.registry.Subscription;
import io.rookery.registry.TooLargeException;
import io.rookery.registry.WriteOutcome;
import io.rookery.registry.WriteOutcome.Status;
import io.rookery.registry.Znode;
import io.rookery.registry.ZnodeOperation;
import io.rookery.registry.curator.ZooKeeperRequest.Reply;
import io.rookery.runtime.Stages;
import io.rookery.runtime.StartupException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.zookeeper.AddWatchMode;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.KeeperException.Code;
import org.apache.zookeeper.Op;
import org.apache.zookeeper.OpResult;
import org.apache.zookeeper.WatchedEvent;
import org.apache.zookeeper.Watcher;
import org.apache.zookeeper.data.ACL;
import org.apache.zookeeper.data.Stat;
import org.jspecify.annotations.Nullable;

/** The registry on a real ZooKeeper, 3.6 or later. It applies the chroot itself, so that one session can also create it. */
public final class CuratorRegistry implements Registry {
    private static final int MOST_READS_PER_REQUEST = 500;
    private static final int BYTES_PER_READ_REPLY = 30_000_000;

    private final ConnectString target;
    private final RequestPipeline pipeline;
    private final CheckedConnections connections;
    private final ZooKeeperSessions sessions;
    private final ZnodeAclPolicy rights;
    private final SecretNodes secrets;
    private volatile boolean hasWritten;

    private CuratorRegistry(ZooKeeperConfig config, ZnodeAclPolicy rights, int replyBytes) {
        this.rights = rights;
        target = ConnectString.parse(config.connect());
        pipeline = new RequestPipeline(config.maxRequestsInFlight(), new SizeLimits(replyBytes));
        connections = new CheckedConnections(pipeline, path -> readRequest(path, null));
        sessions = new ZooKeeperSessions(target.servers(), config, replyBytes, connections::onConnection);
        secrets = new SecretNodes(this, new NodeAcls(pipeline, target), rights);
    }

    /**
     * Blocks until there is a session. A missing chroot is created by the first write, so reading changes nothing.
     *
     * @throws StartupException if the settings are wrong, the login fails, or no server answers in time
     */
    public static CuratorRegistry connect(ZooKeeperConfig config) {
        return connect(config, SizeLimits.replyBytesOfThisJvm());
    }

    static CuratorRegistry connect(ZooKeeperConfig config, int replyBytes) {
        var registry = new CuratorRegistry(
                config, config.securesNodes() ? ZnodeAclPolicy.SECURE : ZnodeAclPolicy.OPEN, replyBytes);
        try {
            registry.sessions.open(config.connectionTimeoutMillis());
            return registry;
        } catch (StartupException failure) {
            registry.close();
            throw failure;
        }
    }

    /** Empty if this session has no login, to which they could be closed. */
    public Optional<SecretNodes> secretNodes() {
        return Optional.of(secrets).filter(any -> sessions.logsIn());
    }

    /** Gives the cluster's existing nodes the rights that this session gives to new ones, and counts them. */
    public CompletionStage<Integer> resetRights() {
        // The right to delete a node is its parent's, so the root matters too.
        return resetNode("/")
                .thenCompose(root -> resetTrees(ZnodeAclPolicy.TREES).thenApply(below -> root + below));
    }

    @Override
    public CompletionStage<Optional<Znode>> read(String path, @Nullable Runnable watch) {
        CompletionStage<Optional<Znode>> found = submit(path, Reply.DATA, readRequest(path, watch));
        return watch == null ? found : found.thenCompose(node -> node.isPresent() ? found : watchAbsent(path, watch));
    }

    @Override
    public CompletionStage<List<Optional<Znode>>> readAll(List<String> paths, int bytesEach) {
        // This bounds the reply. The pipeline bounds the request.
        int count = Math.max(1, Math.min(MOST_READS_PER_REQUEST, BYTES_PER_READ_REPLY / bytesEach));
        List<CompletionStage<List<Optional<Znode>>>> batches = new ArrayList<>();
        for (int start = 0; start < paths.size(); start += count) {
            List<String> batch = paths.subList(start, Math.min(paths.size(), start + count));
            batches.add(pipeline.submit(ZooKeeperRequest.forEach(batch, this::readCall)));
        }
        return Stages.all(batches)
                .thenApply(all -> all.stream().flatMap(List::stream).toList());
    }

    @Override
    public CompletionStage<List<String>> children(String path, @Nullable Runnable watch) {
        return submit(
                path,
                Reply.CHILDREN,
                (handle, answer) -> handle.getChildren(
                        target.resolve(path),
                        watcher(watch),
                        (int code, String fullPath, Object context, List<String> names) -> answer.accept(
                                code,
                                result -> exists(result, path)
                                        ? names.stream().sorted().toList()
                                        : List.of()),
                        null));
    }

    @Override
    public CompletionStage<Void> watchTree(String path, Consumer<String> listener) {
        CompletionStage<Boolean> added = submit(
                path,
                Reply.SMALL,
                (handle, answer) -> handle.addWatch(
                        target.resolve(path),
                        new TreeWatcher(target.chroot(), listener),
                        AddWatchMode.PERSISTENT_RECURSIVE,
                        (code, fullPath, context) -> answer.accept(code, result -> exists(result, path)),
                        null));
        return added.thenAccept(done -> {});
    }

    @Override
    public void checkConnections(ConnectionCheck check) {
        connections.require(check);
    }

    @Override
    public CompletionStage<Void> catchUp() {
        CompletionStage<Boolean> synced = submit(
                "/",
                Reply.SMALL,
                (handle, answer) -> handle.sync(
                        "/", (code, path, context) -> answer.accept(code, result -> exists(result, path)), null));
        return synced.thenAccept(done -> {});
    }

    @Override
    public CompletionStage<WriteOutcome> write(List<ZnodeOperation> operations) {
        return writeEach(List.of(), List.of(operations)).thenApply(outcomes -> outcomes.get(0));
    }

    @Override
    public CompletionStage<List<WriteOutcome>> writeEach(
            List<ZnodeOperation> guard, List<List<ZnodeOperation>> changes) {
        for (List<ZnodeOperation> change : changes) {
            int size = ZnodeOperation.sizeInBytes(guard) + ZnodeOperation.sizeInBytes(change);
            if (size > MAX_WRITE_BYTES) {
                return CompletableFuture.failedFuture(new TooLargeException(
                        "A write of %d bytes exceeds ZooKeeper's limit of %d".formatted(size, MAX_WRITE_BYTES)));
            }
        }
        if (!hasWritten) {
            createWithParents(target.chroot());
            hasWritten = true;
        }
        return pipeline.submit(ZooKeeperRequest.forEach(changes, some -> writeCall(guard, some)));
    }

    @Override
    public Subscription onSessionExpired(Runnable listener) {
        return sessions.onExpired(listener);
    }

    @Override
    public void endSession() {
        sessions.replace();
    }

    @Override
    public int sessionTimeoutMillis() {
        return sessions.timeoutMillis();
    }

    @Override
    public boolean isConnected() {
        return sessions.isConnected() && connections.isAdmitted();
    }

    @Override
    public void close() {
        pipeline.close();
        sessions.close();
    }

    private <T> CompletionStage<T> submit(String path, Reply reply, RequestPipeline.AsyncCall<T> call) {
        return pipeline.submit(ZooKeeperRequest.on(target.resolve(path), reply, call));
    }

    private ZooKeeperRequest<List<Optional<Znode>>> readCall(List<String> paths) {
        return ZooKeeperRequest.multi(
                target.resolve(paths.get(0)),
                Reply.DATA,
                () -> paths.stream()
                        .map(path -> Op.getData(target.resolve(path)))
                        .toList(),
                reads -> (handle, answer) -> handle.multi(
                        reads,
                        (code, path, context, results) -> answer.accept(code, result -> nodes(result, results, paths)),
                        null));
    }

    private ZooKeeperRequest<List<WriteOutcome>> writeCall(
            List<ZnodeOperation> guard, List<List<ZnodeOperation>> changes) {
        List<ZnodeOperation> operations = Stream.concat(
                        guard.stream(), changes.stream().flatMap(List::stream))
                .toList();
        String largest = operations.stream()
                .max(Comparator.comparingInt(operation -> operation.text().length()))
                .map(ZnodeOperation::path)
                .orElse("/");
        return ZooKeeperRequest.multi(
                target.resolve(largest),
                Reply.SMALL,
                () -> operations.stream().map(this::translate).toList(),
                writes -> (handle, answer) -> handle.multi(
                        writes,
                        (code, path, context, results) -> answer.accept(
                                code,
                                result -> Collections.nCopies(changes.size(), outcome(result, results, operations))),
                        null));
    }

    // A parent comes first, so that no stranger can add a child once they have been listed.
    private CompletionStage<Integer> resetTrees(List<String> tops) {
        return Stages.all(tops.stream()
                        .map(top -> resetNode(top)
                                .thenCompose(own -> children(top, null)
                                        .thenCompose(names -> resetTrees(names.stream()
                                                .map(name -> top + "/" + name)
                                                .toList()))
                                        .thenApply(below -> own + below)))
                        .toList())
                .thenApply(counts -> counts.stream().mapToInt(Integer::intValue).sum());
    }

    private CompletionStage<Integer> resetNode(String path) {
        return submit(
                path,
                Reply.SMALL,
                (handle, answer) -> handle.setACL(
                        target.resolve(path),
                        rights.of(path),
                        ZnodeOperation.ANY_VERSION,
                        (code, fullPath, context, stat) -> answer.accept(code, result -> exists(result, path) ? 1 : 0),
                        null));
    }

    /** The requests go ahead of the write that needs them, which reports it if they are denied. */
    private void createWithParents(String path) {
        if (path.isEmpty()) {
            return;
        }
        createWithParents(path.substring(0, path.lastIndexOf('/')));
        this.<Code>submit(
                "/",
                Reply.SMALL,
                (handle, answer) -> handle.multi(
                        List.of(Op.create(path, null, rights.of("/"), CreateMode.PERSISTENT)),
                        (code, fullPath, context, results) -> answer.accept(code, result -> result),
                        null));
    }

    private RequestPipeline.AsyncCall<Optional<Znode>> readRequest(String path, @Nullable Runnable watch) {
        return (handle, answer) -> handle.getData(
                target.resolve(path),
                watcher(watch),
                (code, fullPath, context, data, stat) -> answer.accept(
                        code, result -> exists(result, path) ? Optional.of(node(path, data, stat)) : Optional.empty()),
                null);
    }

    // Only an existence check leaves a watch on a node that is not there.
    private CompletionStage<Optional<Znode>> watchAbsent(String path, Runnable watch) {
        CompletionStage<Boolean> appeared = submit(
                path,
                Reply.SMALL,
                (handle, answer) -> handle.exists(
                        target.resolve(path),
                        watcher(watch),
                        (code, fullPath, context, stat) -> answer.accept(code, result -> exists(result, path)),
                        null));
        return appeared.thenCompose(present -> present ? read(path, watch) : completedFuture(Optional.empty()));
    }

    private List<Optional<Znode>> nodes(Code code, @Nullable List<OpResult> results, List<String> paths) {
        if (results == null) {
            throw denied(code, paths.get(0));
        }
        List<Optional<Znode>> nodes = new ArrayList<>();
        for (OpResult result : results) {
            String path = paths.get(nodes.size());
            if (result instanceof OpResult.ErrorResult error && error.getErr() != Code.NONODE.intValue()) {
                throw denied(Code.get(error.getErr()), path);
            }
            nodes.add(
                    result instanceof OpResult.GetDataResult found
                            ? Optional.of(node(path, found.getData(), found.getStat()))
                            : Optional.empty());
        }
        if (nodes.size() < paths.size()) {
            throw SizeLimits.nodeTooLarge(paths.get(nodes.size()));
        }
        return nodes;
    }

    private Znode node(String path, byte @Nullable [] data, @Nullable Stat stat) {
        if (stat == null) {
            throw SizeLimits.nodeTooLarge(path);
        }
        String text = data == null ? "" : new String(data, UTF_8);
        return new Znode(
                path,
                text,
                stat.getVersion(),
                stat.getCzxid(),
                stat.getMzxid(),
                sessions.owner(stat.getEphemeralOwner()),
                stat.getNumChildren(),
                stat.getPzxid());
    }

    private Op translate(ZnodeOperation operation) {
        String path = target.resolve(operation.path());
        byte[] data = operation.text().getBytes(UTF_8);
        return switch (operation.kind()) {
            case CREATE -> create(operation.path(), data, CreateMode.PERSISTENT);
            case CREATE_EPHEMERAL -> create(operation.path(), data, CreateMode.EPHEMERAL);
            case CREATE_SEQUENTIAL -> create(operation.path(), data, CreateMode.PERSISTENT_SEQUENTIAL);
            case SET -> Op.setData(path, data, operation.version());
            case DELETE -> Op.delete(path, operation.version());
            case CHECK -> Op.check(path, operation.version());
        };
    }

    // Kafka's tools take empty data for broken JSON, but no data for "nothing yet".
    private Op create(String path, byte[] data, CreateMode mode) {
        List<ACL> acl = secrets.aclOf(path).orElse(rights.of(path));
        return Op.create(target.resolve(path), data.length == 0 ? null : data, acl, mode);
    }

    private static WriteOutcome outcome(Code code, @Nullable List<OpResult> results, List<ZnodeOperation> operations) {
        if (results == null) {
            throw denied(code, operations.get(0).path());
        }
        if (code == Code.OK) {
            return WriteOutcome.applied(results.stream()
                    .map(result -> result instanceof OpResult.SetDataResult set
                            ? set.getStat().getVersion()
                            : 0)
                    .toList());
        }
        int index = results.indexOf(new OpResult.ErrorResult(code.intValue()));
        Status status =
                switch (code) {
                    case NONODE -> Status.NO_NODE;
                    case NODEEXISTS -> Status.NODE_EXISTS;
                    case BADVERSION -> Status.BAD_VERSION;
                    case NOTEMPTY -> Status.NOT_EMPTY;
                    default -> throw denied(code, operations.get(index).path());
                };
        return WriteOutcome.refused(status, index);
    }

    private static boolean exists(Code code, String path) {
        if (code != Code.OK && code != Code.NONODE) {
            throw denied(code, path);
        }
        return code == Code.OK;
    }

    private static @Nullable Watcher watcher(@Nullable Runnable watch) {
        return watch == null ? null : new NodeWatcher(watch);
    }

    private record TreeWatcher(String chroot, Consumer<String> listener) implements Watcher {
        @Override
        public void process(WatchedEvent event) {
            if (event.getType() != Event.EventType.None && event.getType() != Event.EventType.NodeChildrenChanged) {
                listener.accept(event.getPath().substring(chroot.length()));
            }
        }
    }

    /** A record, so that the client keeps equal watches once. */
    private record NodeWatcher(Runnable watch) implements Watcher {
        @Override
        public void process(WatchedEvent event) {
            if (event.getType() != Event.EventType.None) {
                watch.run();
            }
        }
    }
}
