package io.rookery.backup;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.api.metadata.ClusterSnapshot;
import io.rookery.api.metadata.MetadataCache;
import io.rookery.registry.BatchWriter;
import io.rookery.registry.Registry;
import io.rookery.registry.RegistryClosedException;
import io.rookery.registry.Waits;
import io.rookery.registry.Znode;
import io.rookery.registry.ZnodeOperation;
import io.rookery.registry.ZnodePaths;
import io.rookery.registry.backup.CopiedZnodes;
import io.rookery.registry.backup.MetadataCopyEncoder;
import io.rookery.registry.backup.SeenPartitionEpochs;
import io.rookery.registry.backup.ZnodeScan;
import io.rookery.runtime.Environment;
import io.rookery.runtime.Stages;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps a broker's copy of the cluster's metadata current. After a change it sets the broker's seen marker, reads the
 * znodes that have changed and saves the copy, at most once a second. A topic that gains a log here is saved sooner.
 * While nothing changes it does nothing.
 */
final class MetadataCopier {
    private static final Logger LOG = LoggerFactory.getLogger(MetadataCopier.class);
    private static final long PAUSE_MILLIS = 1000;

    private static final long SAVE_RETRY_MILLIS = 30_000;
    private static final long CLOSE_WAIT_MILLIS = 2000;

    private final Registry registry;
    private final Environment environment;
    private final LocalCopies files;
    private final ZooKeeperVerifier verifier;
    private final MetadataCache metadata;
    private final String markerPath;
    private final MetadataImage nodes;
    private final Consumer<String> watch = this::onZnodeChanged;
    private final CoalescedJob refreshes;
    private final CoalescedJob saves;
    private final SavePause pause;
    private final MetadataCopyEncoder encoder = new MetadataCopyEncoder();
    private final Set<String> changed = new TreeSet<>();
    private boolean mayHaveMissedChanges = true;
    private volatile ClusterSnapshot marked;

    private int highestLeaderEpoch;
    private boolean saveHasFailed;

    MetadataCopier(
            int brokerId,
            Registry registry,
            Environment environment,
            LocalCopies files,
            ZooKeeperVerifier verifier,
            MetadataCache metadata) {
        this.registry = registry;
        this.environment = environment;
        this.files = files;
        this.verifier = verifier;
        this.metadata = metadata;
        markerPath = ZnodePaths.seenMarker(brokerId);
        marked = metadata.snapshot();
        nodes = new MetadataImage(environment.clock());
        refreshes = new CoalescedJob(environment.scheduler(), () -> PAUSE_MILLIS, this::refresh);
        pause = new SavePause(environment.clock());
        saves = new CoalescedJob(environment.scheduler(), pause::millis, this::save);
    }

    /** The first copy waits for the controller's metadata, which has the epochs and the brokers. */
    void start(int knownLeaderEpoch) {
        highestLeaderEpoch = knownLeaderEpoch;
        metadata.onChange((before, after) -> {
            if (before.brokers().isEmpty()) {
                refreshes.runNow();
            } else {
                refreshes.request();
            }
        });
        verifier.alsoExpect(this::unmarkedPartitions);
        // The evidence must outlast a restart, and reach the command that restores.
        verifier.onRejected(untilAccepted -> saves.runNow());
        verifier.onAdmitted(() -> {
            synchronized (this) {
                mayHaveMissedChanges = true;
            }
            refreshes.request();
        });
    }

    /** Reads these topics at once, so that saving them needs no ZooKeeper. */
    CompletionStage<Void> include(Collection<String> topics) {
        List<String> paths = topics.stream().flatMap(MetadataCopier::pathsOf).toList();
        return paths.isEmpty()
                ? completedFuture(null)
                : new ZnodeScan(registry).boundedNodes(paths).thenAccept(found -> {
                    if (nodes.update(List.of(), found)) {
                        pause.onTopicGained();
                        saves.request();
                    }
                });
    }

    /** Catches up once more, if ZooKeeper is there. */
    CompletionStage<Void> close() {
        boolean connected = registry.isConnected();
        CompletionStage<Void> refreshed = refreshes.close(connected);
        return connected
                ? Waits.atMost(CLOSE_WAIT_MILLIS, refreshed, environment.scheduler())
                        .thenCompose(done -> saves.close(true))
                : saves.close(true);
    }

    CompletionStage<Void> abandon() {
        refreshes.close(false);
        return saves.close(false);
    }

    private void onZnodeChanged(String path) {
        // A change of the cluster's id is the verifier's to judge.
        if (CopiedZnodes.includes(path) && !path.equals(ZnodePaths.CLUSTER_ID)) {
            synchronized (this) {
                changed.add(path);
            }
            refreshes.request();
        }
    }

    // The marker comes first: by the time it is answered, the watches have reported every change before it.
    private CompletionStage<Void> refresh() {
        ClusterSnapshot cluster = metadata.snapshot();
        if (cluster.brokers().isEmpty()) {
            return completedFuture(null);
        }
        return setMarker()
                .thenComposeAsync(
                        marker -> readChanges(cluster).thenAccept(read -> {
                            nodes.update(List.of(), Map.of(markerPath, marker));
                            verifier.expect(nodes.seenState());
                            marked = cluster;
                            saves.runNow();
                            if (!nodes.missing().isEmpty()) {
                                refreshes.request();
                            }
                        }),
                        environment.scheduler().diskWorkers())
                .exceptionally(failure -> {
                    if (!(Stages.cause(failure) instanceof RegistryClosedException)) {
                        LOG.warn(
                                "Could not copy the cluster's metadata: {}",
                                Stages.cause(failure).getMessage());
                    }
                    synchronized (this) {
                        mayHaveMissedChanges = true;
                    }
                    return null;
                });
    }

    private CompletionStage<Znode> setMarker() {
        List<ZnodeOperation> set = List.of(ZnodeOperation.set(markerPath, "", ZnodeOperation.ANY_VERSION));
        return registry.write(set)
                .thenCompose(outcome -> outcome.isApplied()
                        ? completedFuture(null)
                        : BatchWriter.unfenced(registry)
                                .createMissing(List.of(ZnodePaths.ROOKERY, ZnodePaths.SEEN_MARKERS, markerPath), ""))
                .thenCompose(written -> registry.read(markerPath))
                .thenCompose(
                        marker -> marker.map(CompletableFuture::completedStage).orElseGet(this::setMarker));
    }

    private CompletionStage<?> readChanges(ClusterSnapshot cluster) {
        Set<String> paths;
        boolean whole;
        synchronized (this) {
            paths = new TreeSet<>(changed);
            changed.clear();
            whole = mayHaveMissedChanges;
            mayHaveMissedChanges = false;
        }
        if (whole) {
            return Stages.all(CopiedZnodes.WATCHED.stream()
                            .map(top -> registry.watchTree(top, watch))
                            .toList())
                    .thenCompose(watching -> CopiedZnodes.readAll(registry))
                    .thenAccept(found -> nodes.update(nodes.paths(), found));
        }
        paths.addAll(CopiedZnodes.POLLED);
        paths.addAll(nodes.missing());
        new UnmarkedChanges(marked, cluster)
                .reassignedTopics()
                .flatMap(MetadataCopier::pathsOf)
                .forEach(paths::add);
        Map<Boolean, List<String>> ofTopics =
                paths.stream().collect(Collectors.partitioningBy(CopiedZnodes::describesTopic));
        var scan = new ZnodeScan(registry);
        return scan.nodes(ofTopics.getOrDefault(false, List.of()))
                .thenCombine(scan.boundedNodes(ofTopics.getOrDefault(true, List.of())), (others, found) -> {
                    found.putAll(others);
                    return nodes.update(paths, found);
                });
    }

    private CompletionStage<Void> save() {
        long startMillis = environment.clock().monotonicMillis();
        highestLeaderEpoch = metadata.snapshot().topics().values().stream()
                .flatMap(topic -> topic.partitions().values().stream())
                .mapToInt(partition -> partition.term().epoch())
                .reduce(highestLeaderEpoch, Math::max);
        List<String> failures = nodes.toCopy(
                        markerPath,
                        highestLeaderEpoch,
                        List.copyOf(metadata.snapshot().brokers().keySet()),
                        unmarkedPartitions())
                .map(encoder::encode)
                .map(files::write)
                .orElse(List.of());
        if (!failures.isEmpty()) {
            if (!saveHasFailed) {
                LOG.warn("Could not save the copy of the cluster's metadata, and will keep trying: {}", failures);
            }
            environment.scheduler().after(SAVE_RETRY_MILLIS, saves::request);
        }
        saveHasFailed = !failures.isEmpty();
        pause.onSaved(environment.clock().monotonicMillis() - startMillis);
        return completedFuture(null);
    }

    private List<SeenPartitionEpochs> unmarkedPartitions() {
        return new UnmarkedChanges(marked, metadata.snapshot()).partitions();
    }

    private static Stream<String> pathsOf(String topic) {
        return Stream.of(ZnodePaths.topic(topic), ZnodePaths.topicConfig(topic));
    }
}
