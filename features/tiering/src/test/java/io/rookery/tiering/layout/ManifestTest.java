package io.rookery.tiering.layout;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rookery.protocol.Uuid;
import io.rookery.runtime.Simulation;
import io.rookery.tiering.store.MemoryBucket;
import io.rookery.tiering.store.ObjectStore;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ManifestTest {
    private static final PartitionFolder FOLDER = PartitionFolder.of("cluster", "orders", new Uuid(1, 2), 0);

    private final Simulation simulation = new Simulation(1);
    private final MemoryBucket bucket = new MemoryBucket(simulation);
    private final ObjectStore store = bucket.connect("test", simulation.newScheduler());
    private final ManifestPageCache cache = new ManifestPageCache(store);
    private final Manifest.Pages pages = cache.in(FOLDER);
    private Manifest manifest = Manifest.EMPTY;

    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3, 4, 5})
    void itAgreesWithAPlainListThroughAppendsDropsAndCuts(long seed) {
        var random = new Random(seed);
        List<ManifestNode> expected = new ArrayList<>();
        long start = 0;
        long end = 0;
        for (int round = 0; round < 40; round++) {
            for (int left = random.nextInt(random.nextInt(4) == 0 ? 1500 : 70) + 1; left > 0; left--) {
                expected.add(append(end, end + 10));
                end += 10;
            }
            long offset = start + 1 + random.nextLong(end - start - 1);
            assertThat(segmentAt(offset))
                    .isEqualTo(expected.stream()
                            .filter(node -> node.endOffset() > offset)
                            .findFirst());
            int change = random.nextInt(6);
            if (change == 0) {
                assertThat(dropBelow(offset))
                        .containsAll(expected.stream()
                                .filter(node -> node.endOffset() <= offset)
                                .map(ManifestNode::name)
                                .toList());
                expected.removeIf(node -> node.endOffset() <= offset);
                start = offset;
            } else if (change == 1) {
                manifest = simulation.resultOf(manifest.cutAt(pages, offset));
                expected.removeIf(node -> node.baseOffset() >= offset);
                expected.replaceAll(node -> node.endOffset() > offset ? node.cutAt(offset) : node);
                end = offset;
            }
            List<ManifestNode> shown = new ArrayList<>();
            simulation.resultOf(manifest.forEach(pages, node -> completedFuture(node.isSegment() && shown.add(node))));
            assertThat(shown).isEqualTo(expected);
            assertThat(manifest.segments()).isEqualTo(expected.size());
            assertThat(manifest.bytes()).isEqualTo(100L * expected.size());
        }
    }

    @Test
    void neitherTheHeadNorTheCacheGrowsWithAHundredThousandSegments() {
        for (long offset = 0; offset < 100_000; offset++) {
            append(offset, offset + 1);
        }
        assertThat(manifest.root()).hasSizeLessThan(5 * Manifest.FAN_OUT);
        assertThat(bucket.requests(MemoryBucket.Operation.PUT)).isLessThan(100_000 / 30);

        assertThat(segmentAt(50_000).orElseThrow().baseOffset()).isEqualTo(50_000);
        assertThat(bucket.requests(MemoryBucket.Operation.GET)).isEqualTo(3);
        simulation.resultOf(manifest.forEach(pages, CompletableFuture::completedFuture));
        assertThat(cache.size()).isEqualTo(ManifestPageCache.MAX_PAGES);

        assertThat(dropBelow(100_000))
                .hasSize(100_000 + bucket.objects().size())
                .doesNotHaveDuplicates();
        assertThat(manifest).isEqualTo(Manifest.EMPTY);
    }

    @Test
    void aLostPageHoldsUpADeletionOnlyWhileItHasWantedSegments() {
        for (long offset = 0; offset < 70; offset++) {
            append(offset, offset + 1);
        }
        bucket.objects().clear();

        assertThatThrownBy(() -> dropBelow(50)).hasMessageContaining("is missing");
        dropBelow(65);
        assertThat(manifest.segments()).isEqualTo(5);
    }

    @Test
    void aLateHeadDoesNotHideANewerOneAndDamageIsNoticed() {
        var heads = new PublishedHeads(store, FOLDER);
        append(0, 10);
        RemoteHead older = RemoteHead.empty(new TieredTopic("orders", 3, 2, Map.of("retention.ms", "-1")), 0, 0)
                .next(9);
        RemoteHead newer = older.with(manifest)
                .with(new RemoteRange(1, 10, 7, 2, 3))
                .plusLeftovers(List.of("pages/x"))
                .next(10);
        assertThat(simulation.resultOf(heads.latest())).isEmpty();

        simulation.resultOf(heads.publish(newer));
        simulation.resultOf(heads.publish(older));
        bucket.objects().put(FOLDER.headsPrefix() + "0.tmp", new byte[1]);
        assertThat(simulation.resultOf(heads.latest())).contains(newer);

        bucket.objects().get(FOLDER.headKey(10))[20]++;
        assertThatThrownBy(() -> simulation.resultOf(heads.latest())).hasMessageContaining("is damaged");
    }

    @Test
    void everyPartOfAKeyFitsAFileSystemAndStaysInsideThePrefix() {
        String key = PartitionFolder.of("../other", "t".repeat(249), new Uuid(1, 2), 7)
                .key(append(0, 10));

        assertThat(key.split("/", -1)).hasSize(5).allMatch(part -> part.length() <= 255 && !part.equals(".."));
    }

    private Optional<ManifestNode> segmentAt(long offset) {
        return simulation.resultOf(manifest.first(pages, node -> node.endOffset() > offset));
    }

    private List<String> dropBelow(long offset) {
        List<String> dropped = new ArrayList<>();
        while (manifest.hasSegmentsBelow(offset)) {
            Manifest.Remainder remainder = simulation.resultOf(manifest.dropBelow(pages, offset, 200));
            manifest = remainder.manifest();
            dropped.addAll(remainder.dropped());
        }
        return dropped;
    }

    private ManifestNode append(long from, long to) {
        var origin = new ManifestNode.Origin(to, 0, Uuid.random(simulation.random()));
        var segment = new ManifestNode(0, from, to, 100, 1, to, to, 50, origin);
        manifest = manifest.plus(segment);
        while (manifest.needsFold()) {
            Manifest.Fold fold = manifest.fold(0, Uuid.random(simulation.random()));
            simulation.resultOf(store.put(FOLDER.key(fold.page()), fold.content()));
            manifest = fold.folded();
        }
        return segment;
    }
}
