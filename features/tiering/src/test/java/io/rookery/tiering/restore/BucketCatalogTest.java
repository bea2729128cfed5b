package io.rookery.tiering.restore;

import static org.assertj.core.api.Assertions.assertThat;

import io.rookery.protocol.Uuid;
import io.rookery.runtime.Scheduler;
import io.rookery.runtime.Simulation;
import io.rookery.tiering.layout.PartitionFolder;
import io.rookery.tiering.layout.PublishedHeads;
import io.rookery.tiering.layout.RemoteHead;
import io.rookery.tiering.layout.TieredTopic;
import io.rookery.tiering.store.MemoryBucket;
import io.rookery.tiering.store.ObjectStore;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class BucketCatalogTest {
    private final Simulation simulation = new Simulation(1);
    private final MemoryBucket bucket = new MemoryBucket(simulation);
    private final Scheduler scheduler = simulation.newScheduler();
    private final ObjectStore store = bucket.connect("test", scheduler);

    @Test
    void topicsAreFoundByTheirWholeNamesInEveryCluster() {
        String longName = "x".repeat(220);
        List.of(0, 1, 10).forEach(partition -> publish("a.1", "orders", 1, partition));
        publish("a.1", "orders-2", 2, 0);
        publish("b", "orders", 3, 0);
        publish("b", longName + "1", 4, 0);
        publish("b", longName + "2", 5, 0);
        Stream.of("notes.txt", "b/probes/1", "b/~/x", "b/orders+x/y/z")
                .forEach(key -> bucket.objects().put(key, new byte[1]));

        assertThat(find(Optional.empty())).hasSize(5);
        assertThat(find(Optional.of("orders")))
                .extracting(topic -> topic.clusterId() + " " + topic.heads().keySet() + " " + topic.partitions())
                .containsExactly("a.1 [0, 1, 10] 11", "b [0] 2");
        assertThat(find(Optional.of(longName + "2")))
                .extracting(BucketTopic::topicId)
                .containsExactly(new Uuid(5, 5).toString());
        assertThat(find(Optional.of("order"))).isEmpty();
    }

    private List<BucketTopic> find(Optional<String> name) {
        return simulation.resultOf(new BucketCatalog(store, scheduler.workers()).find(name));
    }

    private void publish(String cluster, String topic, int id, int partition) {
        var heads = new PublishedHeads(store, PartitionFolder.of(cluster, topic, new Uuid(id, id), partition));
        simulation.resultOf(heads.publish(
                RemoteHead.empty(new TieredTopic(topic, 2, 1, Map.of()), 0, 0).next(1)));
    }
}
