package io.rookery.benchmarks;

import io.rookery.protocol.Uuid;
import io.rookery.runtime.Environment;
import io.rookery.runtime.FileSystemDisk;
import io.rookery.runtime.Stages;
import io.rookery.runtime.SystemClock;
import io.rookery.runtime.ThreadScheduler;
import io.rookery.tiering.layout.Manifest;
import io.rookery.tiering.layout.ManifestNode;
import io.rookery.tiering.layout.ManifestPageCache;
import io.rookery.tiering.layout.PartitionFolder;
import io.rookery.tiering.store.folder.FolderStore;
import java.lang.management.ManagementFactory;
import java.lang.ref.Reference;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.concurrent.CompletionStage;
import java.util.stream.LongStream;

/** The heap that a partition's list of remote segments takes, once each has been looked up. The segments have no objects. */
public final class ManifestMemory {
    private static final List<Integer> SEGMENTS = List.of(1000, 50_000, 100_000);

    private ManifestMemory() {}

    /** The argument is an empty folder, for the list's pages. */
    public static void main(String[] arguments) {
        var random = new Random(1);
        try (var scheduler = new ThreadScheduler("benchmark", 1)) {
            var store = new FolderStore(
                    new FileSystemDisk(), Path.of(arguments[0]), new Environment(new SystemClock(), scheduler, random));
            var folder = new PartitionFolder("cluster/topic/0/");
            Manifest manifest = Manifest.EMPTY;
            for (int count : SEGMENTS) {
                List<CompletionStage<Void>> uploads = new ArrayList<>();
                for (long offset = manifest.segments(); offset < count; offset++) {
                    var origin = new ManifestNode.Origin(offset + 1, 0, Uuid.random(random));
                    manifest = manifest.plus(
                            new ManifestNode(0, offset, offset + 1, 1 << 30, 1, offset, offset, 1, origin));
                    while (manifest.needsFold()) {
                        Manifest.Fold fold = manifest.fold(0, Uuid.random(random));
                        uploads.add(store.put(folder.key(fold.page()), fold.content()));
                        manifest = fold.folded();
                    }
                }
                Stages.all(uploads).toCompletableFuture().join();
                uploads.clear();
                measure(manifest, new ManifestPageCache(store).in(folder));
            }
        }
    }

    private static void measure(Manifest manifest, Manifest.Pages pages) {
        long before = heapBytes();
        try {
            long found = LongStream.range(0, manifest.segments())
                    .filter(offset -> manifest.first(pages, node -> node.endOffset() > offset)
                            .toCompletableFuture()
                            .join()
                            .isPresent())
                    .count();
            System.out.printf(
                    Locale.ROOT,
                    "segments %d entries_in_head %d cached_mb %.1f%n",
                    found,
                    manifest.root().size(),
                    (heapBytes() - before) / 1e6);
        } finally {
            Reference.reachabilityFence(pages);
        }
    }

    private static long heapBytes() {
        System.gc();
        return ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
    }
}
