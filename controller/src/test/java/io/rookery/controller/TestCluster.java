package io.rookery.controller;

import static org.assertj.core.api.Assertions.assertThat;

import io.rookery.controller.context.ControllerConfig;
import io.rookery.protocol.Address;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.MinimumIsr;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.Uuid;
import io.rookery.protocol.message.AlterPartitionReassignmentsRequest;
import io.rookery.protocol.message.AlterPartitionReassignmentsResponse;
import io.rookery.protocol.message.AlterPartitionRequest;
import io.rookery.protocol.message.AlterPartitionResponse;
import io.rookery.protocol.message.ControlledShutdownRequest;
import io.rookery.protocol.message.ControlledShutdownResponse;
import io.rookery.protocol.message.CreateTopicsRequest;
import io.rookery.protocol.message.CreateTopicsResponse;
import io.rookery.protocol.message.DeleteTopicsRequest;
import io.rookery.protocol.message.DeleteTopicsResponse;
import io.rookery.protocol.message.Request;
import io.rookery.protocol.message.RequestChannel;
import io.rookery.protocol.message.Response;
import io.rookery.registry.BatchWriter;
import io.rookery.registry.MemoryZooKeeper;
import io.rookery.registry.Registry;
import io.rookery.registry.ZnodeJson;
import io.rookery.registry.cluster.ClusterStore;
import io.rookery.registry.cluster.LogDurability;
import io.rookery.registry.cluster.RookeryInfo;
import io.rookery.registry.topics.LeaderEligibility;
import io.rookery.registry.topics.PartitionState;
import io.rookery.registry.topics.PartitionStateStore;
import io.rookery.registry.topics.TopicLayout;
import io.rookery.registry.topics.TopicStore;
import io.rookery.runtime.Scheduler;
import io.rookery.runtime.Simulation;
import io.rookery.runtime.ThreadOwnershipException;
import java.net.ConnectException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Fake brokers around a memory ZooKeeper. The first broker to start is the first controller. */
public final class TestCluster {
    public final Simulation simulation;
    public final MemoryZooKeeper zooKeeper;
    public final NavigableMap<Integer, FakeBroker> brokers = new TreeMap<>();
    public final Set<String> dialledHosts = new TreeSet<>();

    public Optional<String> controlPlaneListener = Optional.empty();
    public boolean uncleanByDefault;
    public OptionalInt defaultFactor = OptionalInt.of(3);
    public IntFunction<MinimumIsr> minimumIsrs = id -> MinimumIsr.of(1);
    /** They register as Kafka does. The others never lose a record, however they end. */
    public Set<Integer> kafkaBrokers = Set.of();

    public boolean deletionEnabled = true;
    public Optional<ControllerConfig.LeaderBalance> leaderBalance = Optional.empty();
    public IntFunction<Optional<String>> racks = id -> Optional.empty();

    private final Registry observer;
    private final Scheduler network;
    private final Map<Integer, Map<TopicPartition, Uuid>> disks = new HashMap<>();

    public TestCluster(long seed) {
        simulation = new Simulation(seed);
        zooKeeper = new MemoryZooKeeper(simulation);
        observer = zooKeeper.connect();
        network = simulation.newScheduler();
        resultOf(new ClusterStore(observer).createBasePaths());
        simulation.afterEachTask(this::failOnOwnershipViolation);
    }

    // The controller resigns after one, and its successor could carry the test to a good end.
    private void failOnOwnershipViolation() {
        for (FakeBroker broker : brokers.values()) {
            broker.controller
                    .status()
                    .recentFault()
                    .ifPresent(fault -> assertThat(fault).doesNotContain(ThreadOwnershipException.class.getName()));
        }
    }

    public static CreateTopicsRequest.Topic.Builder topicRequest(String name, int partitions, int factor) {
        return CreateTopicsRequest.Topic.builder()
                .name(name)
                .numPartitions(partitions)
                .replicationFactor((short) factor);
    }

    public static CreateTopicsRequest.Topic.Builder topicRequest(String name, List<List<Integer>> replicas) {
        return topicRequest(name, -1, -1)
                .assignments(IntStream.range(0, replicas.size())
                        .mapToObj(index -> new CreateTopicsRequest.Assignment(index, replicas.get(index)))
                        .toList());
    }

    public TestCluster start(int... ids) {
        for (int id : ids) {
            resultOf(launch(id));
        }
        settle();
        return this;
    }

    public CompletionStage<Void> launch(int id) {
        var config = ControllerConfig.builder()
                .electionBatchSize(1000)
                .brokerId(id)
                .interBrokerListener("INTERNAL")
                .controlPlaneListener(controlPlaneListener)
                .defaultPartitions(2)
                .defaultReplicationFactor(defaultFactor)
                .maxPartitions(Integer.MAX_VALUE)
                .uncleanLeaderElection(uncleanByDefault)
                .deleteTopicEnable(deletionEnabled)
                .leaderBalance(leaderBalance)
                .build();
        Optional<RookeryInfo> rookery = kafkaBrokers.contains(id)
                ? Optional.empty()
                : Optional.of(new RookeryInfo("test", "/data", new LogDurability(minimumIsrs.apply(id), 1)));
        var broker = new FakeBroker(config, racks.apply(id), rookery, simulation, zooKeeper, Channel::new);
        broker.logs.putAll(disks.getOrDefault(id, Map.of()));
        brokers.put(id, broker);
        return broker.registration.register().thenCompose(done -> broker.controller.start());
    }

    public FakeBroker broker(int id) {
        return brokers.get(id);
    }

    /** The process dies, and its session stays until it times out. */
    public FakeBroker crash(int id) {
        FakeBroker broker = brokers.remove(id);
        broker.process.close();
        broker.registry.cutOff();
        disks.put(id, broker.logs);
        return broker;
    }

    /** The processes die, and their sessions end at the same moment. */
    public void kill(int... ids) {
        for (int id : ids) {
            crash(id).registry.expireSession();
        }
        settle();
    }

    public void settle() {
        simulation.runFor(500);
    }

    public void forgetRequests() {
        brokers.values().forEach(broker -> broker.received.clear());
    }

    public int controllerId() {
        return ZnodeJson.parse(
                resultOf(observer.read("/controller")).orElseThrow(),
                json -> json.path("brokerid").asInt());
    }

    public Controller controller() {
        return broker(controllerId()).controller;
    }

    public CreateTopicsResponse.Topic create(CreateTopicsRequest.Topic.Builder topicRequest) {
        return resultOf(controller()
                        .createTopics(new CreateTopicsRequest(List.of(topicRequest.build()), 60_000, false)))
                .topics()
                .get(0);
    }

    /** A topic of one partition. */
    public Uuid create(String name, Integer... replicas) {
        CreateTopicsResponse.Topic created = create(topicRequest(name, List.of(List.of(replicas))));
        assertThat(created.errorCode()).isEqualTo(ErrorCode.NONE);
        return created.topicId();
    }

    public DeleteTopicsResponse.Topic delete(String name) {
        return resultOf(controller().deleteTopics(new DeleteTopicsRequest(List.of(), List.of(name), 60_000), 5))
                .responses()
                .get(0);
    }

    /** For partition 0; null cancels. */
    public AlterPartitionReassignmentsResponse.Partition reassign(String topic, @Nullable List<Integer> target) {
        var requested = new AlterPartitionReassignmentsRequest.Topic(
                topic, List.of(new AlterPartitionReassignmentsRequest.Partition(0, target)));
        return resultOf(controller()
                        .alterReassignments(
                                new AlterPartitionReassignmentsRequest(60_000, true, List.of(requested), 0)))
                .responses()
                .get(0)
                .partitions()
                .get(0);
    }

    public ControlledShutdownResponse shutDown(int id) {
        return resultOf(controller()
                .controlledShutdown(new ControlledShutdownRequest(id, broker(id).epoch())));
    }

    /** Proposes an ISR for partition 0, as its leader would. */
    public AlterPartitionResponse.Partition propose(String topic, Integer... isr) {
        PartitionState state = state(topic);
        var requested = AlterPartitionRequest.Partition.builder()
                .leaderEpoch(state.leaderEpoch())
                .partitionEpoch(state.partitionEpoch())
                .newIsr(List.of(isr))
                .build();
        var request = new AlterPartitionRequest(
                state.leader(),
                broker(state.leader()).epoch(),
                List.of(new AlterPartitionRequest.Topic("", layout(topic).id(), List.of(requested))),
                null,
                false,
                0);
        return resultOf(controller().alterPartition(request, 2))
                .topics()
                .get(0)
                .partitions()
                .get(0);
    }

    public TopicLayout layout(String topic) {
        return resultOf(new TopicStore(observer).read(topic, null)).orElseThrow();
    }

    /** What ZooKeeper holds for partition 0, as far as Kafka reads it too. */
    public PartitionState state(String topic) {
        PartitionState stored = state(new TopicPartition(topic, 0)).orElseThrow();
        return new PartitionState(
                stored.leader(),
                stored.leaderEpoch(),
                stored.isr(),
                stored.recovering(),
                stored.controllerEpoch(),
                stored.partitionEpoch(),
                LeaderEligibility.NONE);
    }

    public Optional<PartitionState> state(TopicPartition partition) {
        var store = new PartitionStateStore(observer, BatchWriter.unfenced(observer));
        return resultOf(store.read(List.of(partition))).get(0).map(PartitionStateStore.Stored::state);
    }

    public <T> T resultOf(CompletionStage<T> stage) {
        return simulation.resultOf(stage);
    }

    /** The port of an address is its broker's id. */
    private final class Channel implements RequestChannel {
        private final int brokerId;
        private boolean busy;

        Channel(Address address) {
            brokerId = address.port();
            dialledHosts.add(address.host());
        }

        @Override
        @SuppressWarnings("unchecked") // The fake answers each request with its own kind of response.
        public <R extends Response> CompletionStage<R> send(Request<R> request, int version) {
            boolean overlaps = busy;
            busy = true;
            var reply = new CompletableFuture<R>();
            FakeBroker target = brokers.get(brokerId);
            network.after(target == null ? 1 : target.replyDelayMillis, () -> {
                assertThat(overlaps).as("a second request in flight").isFalse();
                busy = false;
                if (target != null
                        && target == brokers.get(brokerId)
                        && target.reachable
                        && target.knows.test(request)) {
                    reply.complete((R) target.handle(request, version));
                    return;
                }
                if (target != null) {
                    target.refusedConnections++;
                }
                reply.completeExceptionally(new ConnectException("Connection refused"));
            });
            return reply;
        }

        @Override
        public void onBrokenWhileIdle(Runnable listener) {}

        @Override
        public Executor loop() {
            return network.workers();
        }

        @Override
        public void close() {}
    }
}
