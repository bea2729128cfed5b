package io.rookery.coordinator;

import static io.rookery.protocol.ErrorCode.FENCED_LEADER_EPOCH;
import static io.rookery.protocol.ErrorCode.FENCED_STATE_EPOCH;
import static io.rookery.protocol.ErrorCode.NONE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.rookery.api.coordinator.CoordinatorTopic;
import io.rookery.api.metadata.InternalTopics;
import io.rookery.api.progress.OpenedProgress;
import io.rookery.api.progress.ProgressKey;
import io.rookery.api.progress.ProgressLease;
import io.rookery.api.progress.ProgressOwner;
import io.rookery.api.progress.ProgressStore;
import io.rookery.api.route.ApiErrors;
import io.rookery.protocol.Bytes;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.Uuid;
import io.rookery.protocol.message.Api;
import io.rookery.protocol.message.CreatePartitionsRequest;
import io.rookery.protocol.message.CreateTopicsRequest;
import io.rookery.protocol.message.DeleteTopicsRequest;
import io.rookery.protocol.message.MetadataRequest;
import io.rookery.registry.Registry;
import io.rookery.registry.ZnodeOperation;
import io.rookery.registry.ZnodePaths;
import io.rookery.runtime.Simulation;
import io.rookery.simulator.ConfigClient;
import io.rookery.simulator.HttpReader;
import io.rookery.simulator.SimulatedClient;
import io.rookery.simulator.SimulatedCluster;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class ProgressStoreTest {
    private static final TopicPartition STORE = new TopicPartition(InternalTopics.PROGRESS, 0);
    private static final ProgressOwner OWNER = new ProgressOwner("test", "billing");
    private static final ProgressKey KEY = OWNER.key(new Uuid(1, 1), 0);

    private final SimulatedCluster cluster = new SimulatedCluster(2).with("rookery.progress.topic.num.partitions", 1);
    private final Simulation simulation = cluster.simulation;
    private final SimulatedClient client = cluster.newClient();

    @Test
    void theTopicIsCreatedByTheFirstCallAndByNoClient() {
        cluster.start(1, 2, 3);
        var asked = new MetadataRequest.Topic(Uuid.ZERO, STORE.topic());
        client.call(2, MetadataRequest.builder().topics(List.of(asked)).build());
        var wanted = CreateTopicsRequest.Topic.builder()
                .name(STORE.topic())
                .numPartitions(1)
                .replicationFactor((short) 1);
        var created = client.call(
                1, CreateTopicsRequest.builder().topics(List.of(wanted.build())).build());
        assertThat(created.topics().get(0).errorMessage()).contains("The brokers create");
        cluster.settle();
        assertThat(client.metadata(1).topics()).isEmpty();

        assertThat(read(2, KEY)).isEmpty();

        assertThat(cluster.isr(STORE)).containsExactly(1, 2, 3);
        assertThat(client.metadata(1).topics().get(0).isInternal()).isTrue();
        assertThat(client.produce(cluster.leader(STORE), STORE, 1, "forged")).startsWith("INVALID_TOPIC_EXCEPTION");
        var growth = new CreatePartitionsRequest.Topic(STORE.topic(), 2, null);
        var grown = client.call(1, new CreatePartitionsRequest(List.of(growth), 5000, false));
        assertThat(grown.results().get(0).errorCode()).isEqualTo(ErrorCode.INVALID_REQUEST);
    }

    @Test
    void nothingIsCreatedWhileTheFeatureSwitchIsOff() {
        cluster.start(1);
        put(ZnodePaths.FEATURE_SWITCH, "{\"version\":1,\"enabled\":false,\"epoch\":2}");
        simulation.runFor(100);

        assertThat(outcome(cluster.progress(1).open(KEY, 0))).isEqualTo(ErrorCode.UNSUPPORTED_VERSION);
        assertThat(client.metadata(1).topics()).isEmpty();
    }

    @Test
    void aStoreThatIsCreatedWhileBrokersAreDownGainsReplicasAndOutlivesItsFirstBroker() {
        cluster.withoutReplicationSettings().start(1, 2, 3);
        cluster.stop(2);
        cluster.stop(3);
        assertThat(outcome(write(open(1, KEY, 0), 1, "a"))).isEqualTo(NONE);

        cluster.start(2, 3).awaitIsr(STORE, 1, 2, 3);
        cluster.kill(1);

        assertThat(read(2, KEY)).isEqualTo(Map.of(1L, "a"));
    }

    @Test
    void withAChosenFactorAnOpenWaitsForEnoughBrokersAndAReadTimesOut() {
        cluster.with("offsets.topic.replication.factor", 3).start(1, 2);
        CompletableFuture<OpenedProgress> opening = cluster.progress(1).open(KEY, 0);

        assertThat(outcome(cluster.progress(2).read(KEY))).isEqualTo(ErrorCode.REQUEST_TIMED_OUT);
        assertThat(opening).isNotDone();
        assertThat(new HttpReader(cluster, 1).metrics().get("rookery_progress_longest_wait_seconds"))
                .isGreaterThan(20);

        cluster.start(3);
        assertThat(outcome(opening)).isEqualTo(NONE);
    }

    @Test
    void aLaterEpochFencesTheHolderAndAnEarlierOneIsRefused() {
        startStore();
        ProgressLease deposed = open(1, KEY, 4);
        outcome(write(deposed, 1, "a"));

        OpenedProgress next = simulation.resultOf(cluster.progress(2).open(KEY, 5));

        assertThat(texts(next.entries())).isEqualTo(Map.of(1L, "a"));
        assertThat(outcome(write(deposed, 2, "late"))).isEqualTo(FENCED_STATE_EPOCH);
        assertThat(simulation.resultOf(deposed.lost()).code()).isEqualTo(FENCED_STATE_EPOCH);
        assertThat(outcome(cluster.progress(1).open(KEY, 4))).isEqualTo(FENCED_LEADER_EPOCH);
        assertThat(outcome(cluster.progress(2).open(KEY, 4))).isEqualTo(FENCED_LEADER_EPOCH);
        assertThat(outcome(next.lease().confirm())).isEqualTo(NONE);
        assertThat(read(3, KEY)).isEqualTo(Map.of(1L, "a"));
    }

    @Test
    void inOneEpochTheLatestOpenWinsAndACancelledOneHoldsNothing() {
        int holder = other(startStore());
        ProgressLease first = open(holder, KEY, 4);
        CompletableFuture<OpenedProgress> second = cluster.progress(holder).open(KEY, 4);
        ProgressLease third = open(holder, KEY, 4);

        assertThat(first.lost()).isDone();
        assertThat(outcome(second)).isEqualTo(FENCED_STATE_EPOCH);
        assertThat(outcome(write(third, 1, "a"))).isEqualTo(NONE);

        third.close();
        assertThat(outcome(write(third, 2, "closed"))).isEqualTo(FENCED_STATE_EPOCH);
        assertThat(third.lost()).isNotDone();
        cluster.progress(holder).open(KEY, 4).cancel(false);
        assertThat(new HttpReader(cluster, holder).metrics())
                .containsEntry("rookery_progress_longest_wait_seconds", 0.0);
        assertThat(read(holder, KEY)).isEqualTo(Map.of(1L, "a"));
    }

    @Test
    void writesGoOnInOrderAsSoonAsTheStoreHasANewLeader() {
        int leader = startStore();
        ProgressLease lease = open(other(leader), KEY, 0);
        List<Long> confirmed = new ArrayList<>();
        cluster.kill(leader);
        LongStream.range(0, 5)
                .forEach(id ->
                        lease.write(entries(id, "v" + id), List.of(id - 1)).thenRun(() -> confirmed.add(id)));

        cluster.runUntil(() -> cluster.leader(STORE) != leader);
        simulation.runFor(50);

        assertThat(confirmed).containsExactly(0L, 1L, 2L, 3L, 4L);
        assertThat(read(other(leader), KEY)).isEqualTo(Map.of(4L, "v4"));
    }

    @Test
    void theNextLeaderOfBothTheDataAndTheStoreIsAtWorkWithinASecondOfAKill() {
        int leader = startStore();
        outcome(write(open(leader, KEY, 0), 1, "a"));
        long killedMillis = simulation.monotonicMillis();

        cluster.kill(leader);
        OpenedProgress next =
                simulation.resultOf(cluster.progress(other(leader)).open(KEY, 1));

        assertThat(texts(next.entries())).isEqualTo(Map.of(1L, "a"));
        assertThat(outcome(write(next.lease(), 2, "b"))).isEqualTo(NONE);
        assertThat(simulation.monotonicMillis() - killedMillis).isLessThan(1000);
    }

    @Test
    void aLeaderThatIsCutOffServesNoStaleRead() {
        int leader = startStore();
        ProgressLease lease = open(other(leader), KEY, 0);
        cluster.cutFromPeers(leader);
        cluster.session(leader).cutOff();
        assertThat(outcome(write(lease, 1, "a"))).isEqualTo(NONE);

        var reading = cluster.progress(leader).read(KEY);
        simulation.runFor(1000);
        assertThat(reading).isNotDone();

        cluster.heal();
        assertThat(texts(simulation.resultOf(reading))).isEqualTo(Map.of(1L, "a"));
    }

    @Test
    void leasesShareRequestsWithoutATimerAndALocalPartitionNeedsNone() {
        int leader = startStore();
        var requests = new AtomicInteger();
        List<ProgressLease> remote = IntStream.range(0, 100)
                .mapToObj(partition -> open(other(leader), OWNER.key(KEY.topicId(), partition), 0))
                .toList();
        ProgressLease local = open(leader, OWNER.key(KEY.topicId(), 100), 0);
        cluster.network.onDelivery((node, frame) ->
                requests.addAndGet(frame.getShort(frame.readerIndex()) == Api.ACCESS_PROGRESS.key() ? 1 : 0));
        long startMillis = simulation.monotonicMillis();

        assertThat(outcome(write(local, 1, "a"))).isEqualTo(NONE);
        assertThat(requests).hasValue(0);
        assertThat(remote.stream().map(lease -> write(lease, 1, "a")).toList())
                .allMatch(write -> outcome(write) == NONE);

        assertThat(requests).hasValueBetween(1, 4);
        assertThat(simulation.monotonicMillis()).isEqualTo(startMillis);
    }

    @Test
    void aPartitionThatIsStuckHoldsUpNoOtherOfItsBroker() {
        cluster.with("rookery.progress.topic.num.partitions", 12)
                .with("offsets.topic.replication.factor", 2)
                .start(1, 2, 3);
        read(1, KEY);
        ProgressLease stuck = open(2, keyHeldBy(1, 3), 0);
        ProgressLease well = open(2, keyHeldBy(1, 2), 0);
        cluster.threads(3).pause();
        long startMillis = simulation.monotonicMillis();

        CompletionStage<Void> waiting = write(stuck, 1, "a");
        simulation.runReady();
        for (long id = 0; id < 10; id++) {
            assertThat(outcome(write(well, id, "b"))).isEqualTo(NONE);
        }

        assertThat(simulation.monotonicMillis()).isEqualTo(startMillis);
        assertThat(waiting).isNotDone();
        cluster.threads(3).resume();
        assertThat(outcome(waiting)).isEqualTo(NONE);
    }

    @Test
    void aLeaderOfAnEarlierReleaseIsAskedSeldomAndNothingIsLost() {
        int leader = startStore();
        List<ProgressLease> leases = IntStream.range(0, 50)
                .mapToObj(partition -> open(other(leader), OWNER.key(KEY.topicId(), partition), 0))
                .toList();
        var requests = new AtomicInteger();
        cluster.network.onDelivery((node, frame) -> {
            if (frame.getShort(frame.readerIndex()) == Api.ACCESS_PROGRESS.key()) {
                requests.incrementAndGet();
                frame.setShort(frame.readerIndex(), Short.MAX_VALUE);
            }
        });
        List<CompletionStage<Void>> writes = new ArrayList<>();
        for (ProgressLease lease : leases) {
            writes.add(write(lease, 1, "a"));
            simulation.runFor(37);
        }
        simulation.runFor(30_000);
        assertThat(requests).hasValueBetween(10, 80);

        cluster.network.onDelivery((node, frame) -> {});

        assertThat(writes).allMatch(write -> outcome(write) == NONE);
    }

    @Test
    void anyBrokerPinsReplacesListsAndDeletesAndAnIdleHolderHearsOfIt() {
        int leader = startStore();
        int holder = other(leader);
        ProgressStore admin = cluster.progress(6 - leader - holder);
        ProgressKey second = OWNER.key(KEY.topicId(), 1);
        ProgressKey ofOtherKind = new ProgressOwner("other", OWNER.name()).key(KEY.topicId(), 0);
        outcome(admin.replace(ofOtherKind, entries(1, "other")));

        ProgressLease beforePin = open(holder, KEY, 0);
        assertThat(texts(simulation.resultOf(admin.putIfEmpty(KEY, entries(1, "pin")))))
                .isEqualTo(Map.of(1L, "pin"));
        assertThat(beforePin.lost()).isDone();

        ProgressLease lease = open(holder, KEY, 0);
        assertThat(texts(simulation.resultOf(admin.putIfEmpty(KEY, entries(2, "no")))))
                .isEqualTo(Map.of(1L, "pin"));
        assertThat(outcome(write(lease, 3, "c"))).isEqualTo(NONE);

        outcome(admin.replace(KEY, entries(7, "reset")));
        assertThat(lease.lost()).isDone();
        ProgressLease empty = open(holder, second, 0);
        assertThat(simulation.resultOf(admin.readAll(OWNER))).isEqualTo(Map.of(KEY, entries(7, "reset")));

        assertThat(outcome(admin.deleteAll(OWNER))).isEqualTo(NONE);
        assertThat(empty.lost()).isDone();
        assertThat(simulation.resultOf(admin.readAll(OWNER))).isEmpty();
        assertThat(read(holder, ofOtherKind)).isEqualTo(Map.of(1L, "other"));
    }

    @Test
    void theLargestKeyIsWrittenReplacedAndOpenedAndALargerWriteEndsItsLease() {
        int holder = other(startStore());
        Map<Long, Bytes> most = new TreeMap<>();
        LongStream.range(0, ProgressStore.MAX_KEY_BYTES / ProgressStore.ENTRY_OVERHEAD_BYTES)
                .forEach(id -> most.put(id, Bytes.EMPTY));
        assertThat(outcome(open(holder, KEY, 0).write(most, List.of()))).isEqualTo(NONE);
        assertThat(simulation.resultOf(cluster.progress(holder).open(KEY, 1)).entries())
                .hasSameSizeAs(most);
        var largest = Bytes.wrap(new byte[ProgressStore.MAX_KEY_BYTES - ProgressStore.ENTRY_OVERHEAD_BYTES]);
        assertThat(outcome(cluster.progress(holder).replace(KEY, Map.of(-1L, largest))))
                .isEqualTo(NONE);

        ProgressLease lease = open(holder, KEY, 1);
        CompletionStage<Void> tooLarge = lease.write(Map.of(1L, largest, 2L, largest), List.of());

        assertThat(outcome(tooLarge)).isEqualTo(ErrorCode.MESSAGE_TOO_LARGE);
        assertThat(outcome(lease.write(Map.of(), List.of(-1L)))).isEqualTo(ErrorCode.MESSAGE_TOO_LARGE);
    }

    @Test
    void keysGoWithADeletedTopicButNotWithOneThatTheMetadataMerelyLacks() {
        startStore();
        client.create("deleted", List.of(1));
        client.create("unreadable", List.of(1));
        ProgressKey deleted = OWNER.key(cluster.topicId("deleted"), 0);
        ProgressKey unreadable = OWNER.key(cluster.topicId("unreadable"), 0);
        ProgressLease lease = open(1, deleted, 0);
        outcome(write(lease, 1, "a"));
        outcome(write(open(1, unreadable, 0), 1, "b"));

        delete("deleted");
        put("/brokers/topics/unreadable", "{");
        simulation.resultOf(cluster.session(1)
                .write(List.of(ZnodeOperation.delete(ZnodePaths.CONTROLLER, ZnodeOperation.ANY_VERSION))));
        simulation.runFor(5000);

        assertThat(client.metadata(2).topics()).hasSize(1);
        assertThat(simulation.resultOf(cluster.progress(2).readAll(OWNER))).containsOnlyKeys(unreadable);
        assertThat(outcome(lease.confirm())).isEqualTo(FENCED_STATE_EPOCH);
        assertThat(outcome(cluster.progress(1).open(deleted, 0))).isEqualTo(ErrorCode.UNKNOWN_TOPIC_ID);
    }

    @Test
    void ifAnOperatorDeletesTheStoreItsLeasesEndAndItStartsAfresh() {
        startStore();
        ProgressLease lease = open(2, KEY, 0);
        outcome(write(lease, 1, "a"));

        delete(STORE.topic());

        assertThat(outcome(write(lease, 2, "b"))).isEqualTo(FENCED_STATE_EPOCH);
        assertThat(outcome(write(open(2, KEY, 0), 3, "c"))).isEqualTo(NONE);
        assertThat(read(3, KEY)).isEqualTo(Map.of(3L, "c"));
    }

    @Test
    void progressAndItsFenceOutliveARestoreOfZooKeeper() {
        startStore();
        TopicPartition orders = client.create("orders", List.of(1, 2, 3));
        cluster.settle();
        cluster.stop(1);
        cluster.awaitLeader(orders, 2);
        int epoch = cluster.state(orders).path("leader_epoch").asInt();
        outcome(write(open(2, KEY, epoch), 1, "a"));
        cluster.zooKeeper.wipe();
        simulation.runFor(2000);
        cluster.running().forEach(cluster::kill);

        simulation.resultOf(cluster.restore(cluster.metadataCopy(1).orElseThrow()));
        cluster.start(1, 2, 3).runUntil(() -> cluster.leader(orders) > 0);

        assertThat(outcome(cluster.progress(1).open(KEY, epoch - 1))).isEqualTo(FENCED_LEADER_EPOCH);
        int restoredEpoch = cluster.state(orders).path("leader_epoch").asInt();
        OpenedProgress next =
                simulation.resultOf(cluster.progress(cluster.leader(orders)).open(KEY, restoredEpoch));
        assertThat(texts(next.entries())).isEqualTo(Map.of(1L, "a"));
    }

    @Test
    void settingsThatWouldLoseOrStallTheProgressAreRefused() {
        startStore();
        var configs = new ConfigClient(cluster);
        String edit = "edit topic " + STORE.topic() + " ";

        for (String harmful : List.of(
                edit + "set:segment.bytes=10000",
                edit + "set:max.message.bytes=1000000",
                edit + "delete:max.message.bytes",
                edit + "append:cleanup.policy=delete",
                edit + "delete:cleanup.policy",
                "replace topic " + STORE.topic() + " min.insync.replicas=2")) {
            assertThat(configs.call(1, harmful)).as(harmful).isEqualTo("INVALID_CONFIG");
        }
        configs.alter(1, edit + "set:segment.bytes=100000000 set:min.insync.replicas=2");
    }

    @Test
    void compactionKeepsTheLogSmallUnderIdsThatComeAndGo() {
        cluster.with("log.cleaner.backoff.ms", 500);
        int leader = startStore();
        new ConfigClient(cluster).alter(1, "edit topic " + STORE.topic() + " set:segment.ms=100");
        ProgressLease lease = open(leader, KEY, 0);

        for (long id = 0; id < 2000; id++) {
            lease.write(entries(id, "x"), List.of(id - 2));
            simulation.runFor(5);
        }
        simulation.runFor(2000);

        assertThat(cluster.bytesOn(other(leader), STORE).readableBytes()).isLessThan(25_000);
        cluster.kill(leader);
        assertThat(read(other(leader), KEY)).isEqualTo(Map.of(1998L, "x", 1999L, "x"));
    }

    /** Returns the leader of its one partition. */
    private int startStore() {
        cluster.start(1, 2, 3);
        read(1, KEY);
        return cluster.leader(STORE);
    }

    private static int other(int broker) {
        return broker % 3 + 1;
    }

    private ProgressKey keyHeldBy(int leader, int follower) {
        return IntStream.range(0, 100)
                .mapToObj(number -> new ProgressOwner("test", "owner-" + number))
                .filter(owner -> {
                    var id = new TopicPartition(STORE.topic(), CoordinatorTopic.partitionOf(owner.name(), 12));
                    return cluster.leader(id) == leader && cluster.isr(id).contains(follower);
                })
                .findFirst()
                .orElseThrow()
                .key(KEY.topicId(), 0);
    }

    private void put(String path, String text) {
        Registry registry = cluster.session(1);
        simulation.resultOf(
                registry.read(path).thenCompose(node -> registry.write(List.of(ZnodeOperation.put(path, text, node)))));
    }

    private void delete(String topic) {
        var request = DeleteTopicsRequest.builder().topicNames(List.of(topic)).timeoutMs(5000);
        client.call(client.controller(), request.build(), 5);
        simulation.runFor(1000);
    }

    private ProgressLease open(int broker, ProgressKey key, int epoch) {
        return simulation.resultOf(cluster.progress(broker).open(key, epoch)).lease();
    }

    private Map<Long, String> read(int broker, ProgressKey key) {
        return texts(simulation.resultOf(cluster.progress(broker).read(key)));
    }

    private ErrorCode outcome(CompletionStage<?> stage) {
        return simulation.resultOf(
                stage.handle((result, failure) -> ApiErrors.of(failure).code()));
    }

    private static CompletionStage<Void> write(ProgressLease lease, long id, String text) {
        return lease.write(entries(id, text), List.of());
    }

    private static Map<Long, Bytes> entries(long id, String text) {
        return Map.of(id, Bytes.wrap(text.getBytes(UTF_8)));
    }

    private static Map<Long, String> texts(Map<Long, Bytes> entries) {
        Map<Long, String> texts = new TreeMap<>();
        entries.forEach((id, value) -> texts.put(id, new String(value.toArray(), UTF_8)));
        return texts;
    }
}
