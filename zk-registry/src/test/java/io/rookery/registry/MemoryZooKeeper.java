package io.rookery.registry;

import static io.rookery.registry.ZnodePaths.parent;

import io.rookery.registry.WriteOutcome.Status;
import io.rookery.runtime.Scheduler;
import io.rookery.runtime.Simulation;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;

/** A ZooKeeper server on a {@link Simulation}. Tests may also read and write it directly, with no session. */
public final class MemoryZooKeeper {
    public static final int SESSION_TIMEOUT_MILLIS = 18_000;

    /** The owner is 0 for a persistent node. */
    record Node(String text, int version, long createdZxid, long modifiedZxid, long owner) {}

    record Watch(MemoryRegistry client, long session, Runnable action) {}

    record TreeWatch(MemoryRegistry client, long session, String top, Consumer<String> listener) {}

    /** The server's files at one moment. */
    public static final class Backup {
        private final Map<String, Node> nodes;
        private final Map<String, Long> childrenZxids;
        private final long zxid;

        private Backup(Map<String, Node> nodes, Map<String, Long> childrenZxids, long zxid) {
            this.nodes = new TreeMap<>(nodes);
            this.childrenZxids = Map.copyOf(childrenZxids);
            this.zxid = zxid;
        }
    }

    private final Map<String, Integer> listings = new HashMap<>();
    private final Simulation simulation;
    private final Scheduler scheduler;
    private final Map<String, Node> nodes = new HashMap<>(Map.of("/", new Node("", 0, 0, 0, 0)));
    private final Map<String, Set<String>> childNames = new HashMap<>();
    private final Map<String, Set<Watch>> dataWatches = new HashMap<>();
    private final Map<String, Set<Watch>> childWatches = new HashMap<>();
    private final Map<String, Long> childrenZxids = new HashMap<>();
    private final Set<TreeWatch> treeWatches = new LinkedHashSet<>();
    private final Set<MemoryRegistry> clients = new LinkedHashSet<>();
    private int sessionTimeoutMillis = SESSION_TIMEOUT_MILLIS;
    private long zxid;
    private long sequence;
    private long sessionsOpened;

    public MemoryZooKeeper(Simulation simulation) {
        this.simulation = simulation;
        this.scheduler = simulation.newScheduler();
    }

    public void grantSessionsOf(int timeoutMillis) {
        sessionTimeoutMillis = timeoutMillis;
    }

    public MemoryRegistry connect() {
        return connect(simulation.newScheduler());
    }

    /** A client whose answers arrive on a lane of the given process, and so stop when that is closed. */
    public MemoryRegistry connect(Scheduler process) {
        var client = new MemoryRegistry(this, scheduler, process.lane("zookeeper"));
        clients.add(client);
        return client;
    }

    public Backup backUp() {
        return new Backup(nodes, childrenZxids, zxid);
    }

    /** The server comes back without its files. */
    public void wipe() {
        rollBackTo(new Backup(Map.of("/", new Node("", 0, 0, 0, 0)), Map.of(), 0), false);
    }

    /**
     * The server comes back with older files, whose ephemeral nodes stay for one session time-out.
     *
     * @param zxidsGoOn as in an ensemble, whose next election lifts new zxids above those that were lost
     */
    public void rollBackTo(Backup backup, boolean zxidsGoOn) {
        List.of(nodes, childNames, childrenZxids, dataWatches, childWatches).forEach(Map::clear);
        treeWatches.clear();
        backup.nodes.forEach((path, node) -> {
            if (path.equals("/")) {
                nodes.put(path, node);
            } else {
                store(path, node);
            }
        });
        childrenZxids.putAll(backup.childrenZxids);
        zxid = zxidsGoOn ? Math.max(zxid, backup.zxid) : backup.zxid;
        backup.nodes.values().stream()
                .map(Node::owner)
                .filter(owner -> owner != 0)
                .distinct()
                .forEach(owner -> scheduler.after(sessionTimeoutMillis, () -> endSession(owner)));
        clients.forEach(MemoryRegistry::replaceSession);
    }

    /** How often a session has listed the children of this node. */
    public int listingsOf(String path) {
        return listings.getOrDefault(path, 0);
    }

    void noteListing(String path) {
        listings.merge(path, 1, Integer::sum);
    }

    /** Rises with every write. */
    public long zxid() {
        return zxid;
    }

    public Optional<String> text(String path) {
        return node(path).map(Node::text);
    }

    public List<String> children(String path) {
        return List.copyOf(childNames.getOrDefault(path, Set.of()));
    }

    /** Creates or overwrites a persistent node, and creates its missing parents. */
    public void put(String path, String text) {
        if (!nodes.containsKey(parent(path))) {
            put(parent(path), "");
        }
        apply(
                0,
                List.of(
                        nodes.containsKey(path)
                                ? ZnodeOperation.set(path, text, ZnodeOperation.ANY_VERSION)
                                : ZnodeOperation.create(path, text)));
    }

    /** Deletes a node and all below it. */
    public void delete(String path) {
        children(path).forEach(child -> delete(path + "/" + child));
        apply(0, List.of(ZnodeOperation.delete(path, ZnodeOperation.ANY_VERSION)));
    }

    int sessionTimeoutMillis() {
        return sessionTimeoutMillis;
    }

    long openSession() {
        return ++sessionsOpened;
    }

    void endSession(long session) {
        treeWatches.removeIf(watch -> watch.session() == session);
        List<ZnodeOperation> deletions = nodes.entrySet().stream()
                .filter(entry -> entry.getValue().owner() == session)
                .map(Map.Entry::getKey)
                .sorted()
                .map(path -> ZnodeOperation.delete(path, ZnodeOperation.ANY_VERSION))
                .toList();
        apply(session, deletions);
    }

    Optional<Node> node(String path) {
        return Optional.ofNullable(nodes.get(path));
    }

    Optional<Znode> read(String path, LongFunction<Znode.Owner> owners) {
        return node(path)
                .map(node -> new Znode(
                        path,
                        node.text(),
                        node.version(),
                        node.createdZxid(),
                        node.modifiedZxid(),
                        owners.apply(node.owner()),
                        childNames.getOrDefault(path, Set.of()).size(),
                        childrenZxids.getOrDefault(path, node.createdZxid())));
    }

    void watchTree(TreeWatch watch) {
        treeWatches.add(watch);
    }

    void watchData(String path, Watch watch) {
        dataWatches.computeIfAbsent(path, key -> new LinkedHashSet<>()).add(watch);
    }

    void watchChildren(String path, Watch watch) {
        if (nodes.containsKey(path)) {
            childWatches.computeIfAbsent(path, key -> new LinkedHashSet<>()).add(watch);
        }
    }

    WriteOutcome apply(long session, List<ZnodeOperation> operations) {
        zxid++;
        Deque<Runnable> undo = new ArrayDeque<>();
        List<Runnable> notifications = new ArrayList<>();
        List<Integer> versions = new ArrayList<>();
        for (ZnodeOperation operation : operations) {
            String path = operation.kind() == ZnodeOperation.Kind.CREATE_SEQUENTIAL
                    ? operation.path() + "%010d".formatted(++sequence)
                    : operation.path();
            Node before = nodes.get(path);
            Status status = judge(operation, path, before);
            if (status != Status.APPLIED) {
                undo.forEach(Runnable::run);
                return WriteOutcome.refused(status, versions.size());
            }
            Node after = successor(operation, before, session);
            versions.add(operation.kind() == ZnodeOperation.Kind.SET ? after.version() : 0);
            if (operation.kind() != ZnodeOperation.Kind.CHECK) {
                store(path, after);
                undo.push(() -> store(path, before));
                notifications.add(() -> notifyWatchers(path, before == null || after == null));
            }
        }
        notifications.forEach(Runnable::run);
        return WriteOutcome.applied(versions);
    }

    private Status judge(ZnodeOperation operation, String path, @Nullable Node node) {
        return switch (operation.kind()) {
            case CREATE, CREATE_EPHEMERAL, CREATE_SEQUENTIAL -> {
                if (node != null) {
                    yield Status.NODE_EXISTS;
                }
                yield nodes.containsKey(parent(path)) ? Status.APPLIED : Status.NO_NODE;
            }
            case SET, DELETE, CHECK -> {
                if (node == null) {
                    yield Status.NO_NODE;
                }
                if (operation.version() != ZnodeOperation.ANY_VERSION && operation.version() != node.version()) {
                    yield Status.BAD_VERSION;
                }
                boolean orphans = operation.kind() == ZnodeOperation.Kind.DELETE
                        && !childNames.getOrDefault(path, Set.of()).isEmpty();
                yield orphans ? Status.NOT_EMPTY : Status.APPLIED;
            }
        };
    }

    private @Nullable Node successor(ZnodeOperation operation, @Nullable Node node, long session) {
        return switch (operation.kind()) {
            case CREATE, CREATE_SEQUENTIAL -> new Node(operation.text(), 0, zxid, zxid, 0);
            case CREATE_EPHEMERAL -> new Node(operation.text(), 0, zxid, zxid, session);
            case SET -> new Node(operation.text(), node.version() + 1, node.createdZxid(), zxid, node.owner());
            case DELETE -> null;
            case CHECK -> node;
        };
    }

    private void store(String path, @Nullable Node node) {
        Set<String> siblings = childNames.computeIfAbsent(parent(path), key -> new TreeSet<>());
        String name = path.substring(path.lastIndexOf('/') + 1);
        if (node == null) {
            nodes.remove(path);
            siblings.remove(name);
        } else {
            nodes.put(path, node);
            siblings.add(name);
        }
    }

    private void notifyWatchers(String path, boolean cameOrWent) {
        fire(dataWatches.remove(path));
        for (TreeWatch watch : treeWatches) {
            if (ZnodePaths.isWithin(path, watch.top())) {
                watch.client()
                        .fire(new Watch(
                                watch.client(),
                                watch.session(),
                                () -> watch.listener().accept(path)));
            }
        }
        if (cameOrWent) {
            childrenZxids.remove(path);
            childrenZxids.put(parent(path), zxid);
            fire(childWatches.remove(path));
            fire(childWatches.remove(parent(path)));
        }
    }

    private static void fire(@Nullable Set<Watch> watches) {
        if (watches != null) {
            watches.forEach(watch -> watch.client().fire(watch));
        }
    }
}
