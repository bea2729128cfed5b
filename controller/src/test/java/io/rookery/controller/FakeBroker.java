package io.rookery.controller;

import static org.assertj.core.api.Assertions.assertThat;

import io.rookery.controller.context.ControllerConfig;
import io.rookery.controller.delivery.ChannelFactory;
import io.rookery.controller.topic.TopicConfigRules;
import io.rookery.controller.topic.TopicCreator;
import io.rookery.protocol.Address;
import io.rookery.protocol.ApiException;
import io.rookery.protocol.Endpoint;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.SecurityProtocol;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.Uuid;
import io.rookery.protocol.message.CreateTopicsResponse;
import io.rookery.protocol.message.DescribeLogDirsRequest;
import io.rookery.protocol.message.DescribeLogDirsResponse;
import io.rookery.protocol.message.LeaderAndIsrRequest;
import io.rookery.protocol.message.LeaderAndIsrResponse;
import io.rookery.protocol.message.ListBusyPartitionsRequest;
import io.rookery.protocol.message.ListBusyPartitionsResponse;
import io.rookery.protocol.message.ListOffsetsRequest;
import io.rookery.protocol.message.ListOffsetsResponse;
import io.rookery.protocol.message.Request;
import io.rookery.protocol.message.Response;
import io.rookery.protocol.message.StopReplicaRequest;
import io.rookery.protocol.message.StopReplicaResponse;
import io.rookery.protocol.message.UpdateMetadataRequest;
import io.rookery.protocol.message.UpdateMetadataResponse;
import io.rookery.registry.MemoryRegistry;
import io.rookery.registry.MemoryZooKeeper;
import io.rookery.registry.cluster.BrokerInfo;
import io.rookery.registry.cluster.BrokerRegistration;
import io.rookery.registry.cluster.RookeryInfo;
import io.rookery.registry.topics.NewTopic;
import io.rookery.runtime.Scheduler;
import io.rookery.runtime.Simulation;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** One run of a broker: a real registration and controller, and a stand-in that records what it is told. */
public final class FakeBroker {
    public final int id;
    public final Scheduler process;
    public final MemoryRegistry registry;
    public final BrokerRegistration registration;
    public final Controller controller;
    public final TopicCreator creator;

    public final List<Request<?>> received = new ArrayList<>();
    public final Map<TopicPartition, LeaderAndIsrRequest.Partition> roles = new TreeMap<>();
    public final Map<TopicPartition, UpdateMetadataRequest.Partition> metadata = new TreeMap<>();
    public final Map<TopicPartition, Uuid> logs = new TreeMap<>();
    public List<Integer> liveBrokers = List.of();

    /** What it answers for a partition, where that is not success. */
    public final Map<TopicPartition, ErrorCode> faults = new HashMap<>();

    public long replyDelayMillis = 1;
    public boolean reachable = true;
    /** It hangs up on any other request. */
    public Predicate<Request<?>> knows = request -> true;

    /** As Kafka and earlier releases, which say only how large their logs are. */
    public boolean hidesTopicIds;

    public int refusedConnections;
    private int controllerEpoch;

    public FakeBroker(
            ControllerConfig config,
            Optional<String> rack,
            Optional<RookeryInfo> rookery,
            Simulation simulation,
            MemoryZooKeeper zooKeeper,
            ChannelFactory channels) {
        id = config.brokerId();
        process = simulation.newScheduler();
        registry = zooKeeper.connect(process);
        List<Endpoint> endpoints = List.of(
                new Endpoint("INTERNAL", new Address("data", id), SecurityProtocol.PLAINTEXT),
                new Endpoint("CONTROL", new Address("control", id), SecurityProtocol.PLAINTEXT));
        registration = new BrokerRegistration(
                registry, process, simulation, new BrokerInfo(id, endpoints, rack, rookery), Optional.empty());
        controller = new Controller(config, registry, process, simulation, simulation.random(), channels, new Rules());
        creator = new TopicCreator(config, registry, process, simulation.random(), new Rules());
    }

    public long epoch() {
        return registration.epoch();
    }

    public <T> List<T> received(Class<T> kind) {
        return received.stream().filter(kind::isInstance).map(kind::cast).toList();
    }

    public List<String> receivedKinds() {
        return received.stream()
                .map(request -> request.getClass().getSimpleName().replace("Request", ""))
                .toList();
    }

    public Response handle(Request<?> request, int version) {
        if (request instanceof ListBusyPartitionsRequest) {
            return ListBusyPartitionsResponse.DEFAULT;
        }
        received.add(request);
        if (request instanceof LeaderAndIsrRequest leaderAndIsr) {
            assertThat(version).isEqualTo(7);
            ErrorCode error = admit(leaderAndIsr.controllerEpoch(), leaderAndIsr.brokerEpoch());
            return new LeaderAndIsrResponse(
                    error,
                    List.of(),
                    error != ErrorCode.NONE
                            ? List.of()
                            : leaderAndIsr.topicStates().stream()
                                    .map(this::assume)
                                    .toList());
        }
        if (request instanceof StopReplicaRequest stop) {
            assertThat(version).isEqualTo(4);
            ErrorCode error = admit(stop.controllerEpoch(), stop.brokerEpoch());
            return new StopReplicaResponse(
                    error,
                    error != ErrorCode.NONE
                            ? List.of()
                            : stop.topicStates().stream().flatMap(this::stop).toList());
        }
        if (request instanceof DescribeLogDirsRequest) {
            return inventory();
        }
        if (request instanceof ListOffsetsRequest survey) {
            return new ListOffsetsResponse(
                    0, survey.topics().stream().map(this::logEnds).toList());
        }
        var update = (UpdateMetadataRequest) request;
        assertThat(version).isEqualTo(8);
        ErrorCode error = admit(update.controllerEpoch(), update.brokerEpoch());
        if (error == ErrorCode.NONE) {
            learn(update);
        }
        return new UpdateMetadataResponse(error);
    }

    private DescribeLogDirsResponse inventory() {
        List<DescribeLogDirsResponse.Topic> topics = new ArrayList<>();
        logs.forEach((partition, topicId) -> topics.add(new DescribeLogDirsResponse.Topic(
                partition.topic(),
                List.of(DescribeLogDirsResponse.Partition.builder()
                        .partitionIndex(partition.partition())
                        .partitionSize(hidesTopicIds ? 1 : 0)
                        .logTopicId(hidesTopicIds ? Uuid.ZERO : topicId)
                        .build()))));
        return DescribeLogDirsResponse.builder()
                .results(List.of(DescribeLogDirsResponse.Directory.builder()
                        .topics(topics)
                        .build()))
                .strayLogs(hidesTopicIds ? null : List.of())
                .build();
    }

    /** The higher its id, the longer its logs. */
    private ListOffsetsResponse.Topic logEnds(ListOffsetsRequest.Topic topic) {
        return new ListOffsetsResponse.Topic(
                topic.name(),
                topic.partitions().stream()
                        .map(asked -> ListOffsetsResponse.Partition.builder()
                                .partitionIndex(asked.partitionIndex())
                                .offset(id)
                                .build())
                        .toList());
    }

    private ErrorCode admit(int senderEpoch, long brokerEpoch) {
        if (brokerEpoch < epoch()) {
            return ErrorCode.STALE_BROKER_EPOCH;
        }
        controllerEpoch = Math.max(controllerEpoch, senderEpoch);
        return senderEpoch < controllerEpoch ? ErrorCode.STALE_CONTROLLER_EPOCH : ErrorCode.NONE;
    }

    private LeaderAndIsrResponse.Topic assume(LeaderAndIsrRequest.Topic topic) {
        List<LeaderAndIsrResponse.Partition> answers = new ArrayList<>();
        for (LeaderAndIsrRequest.Partition role : topic.partitionStates()) {
            var partition = new TopicPartition(topic.topicName(), role.partitionIndex());
            // Like Kafka's brokers, it takes only a higher leader epoch.
            roles.merge(partition, role, (old, next) -> next.leaderEpoch() > old.leaderEpoch() ? next : old);
            logs.putIfAbsent(partition, topic.topicId());
            answers.add(new LeaderAndIsrResponse.Partition(
                    "", role.partitionIndex(), faults.getOrDefault(partition, ErrorCode.NONE)));
        }
        return new LeaderAndIsrResponse.Topic(topic.topicId(), answers);
    }

    private Stream<StopReplicaResponse.Partition> stop(StopReplicaRequest.Topic topic) {
        return topic.partitionStates().stream().map(stop -> {
            var partition = new TopicPartition(topic.topicName(), stop.partitionIndex());
            ErrorCode error = faults.getOrDefault(partition, ErrorCode.NONE);
            if (stop.deletePartition() && error == ErrorCode.NONE) {
                roles.remove(partition);
                logs.remove(partition);
            }
            return new StopReplicaResponse.Partition(topic.topicName(), stop.partitionIndex(), error);
        });
    }

    private void learn(UpdateMetadataRequest update) {
        liveBrokers = update.liveBrokers().stream()
                .map(UpdateMetadataRequest.Broker::id)
                .toList();
        if (update.type() == 2) {
            metadata.clear();
        }
        for (UpdateMetadataRequest.Topic topic : update.topicStates()) {
            for (UpdateMetadataRequest.Partition state : topic.partitionStates()) {
                metadata.compute(
                        new TopicPartition(topic.topicName(), state.partitionIndex()),
                        (key, old) -> state.leader() == -2 ? null : state);
            }
        }
    }

    private static final class Rules implements TopicConfigRules {
        @Override
        public Map<String, String> validate(Map<String, String> overrides) {
            if (overrides.containsKey("bogus")) {
                throw new ApiException(ErrorCode.INVALID_CONFIG, "There is no setting 'bogus'.");
            }
            return overrides;
        }

        @Override
        public List<CreateTopicsResponse.Config> describe(NewTopic topic) {
            return topic.configs().entrySet().stream()
                    .map(entry -> CreateTopicsResponse.Config.builder()
                            .name(entry.getKey())
                            .value(entry.getValue())
                            .build())
                    .toList();
        }
    }
}
