package io.rookery.registry.cluster;

import io.rookery.protocol.Uuid;
import io.rookery.registry.BatchWriter;
import io.rookery.registry.MalformedZnodeException;
import io.rookery.registry.Registry;
import io.rookery.registry.StandingWatch;
import io.rookery.registry.Subscription;
import io.rookery.registry.Znode;
import io.rookery.registry.ZnodeJson;
import io.rookery.registry.ZnodeOperation;
import io.rookery.registry.ZnodePaths;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;

/** The cluster's id, its feature switch and the name of its controller. */
public final class ClusterStore {
    private final Registry registry;
    private final BatchWriter writer;

    public ClusterStore(Registry registry) {
        this.registry = registry;
        this.writer = BatchWriter.unfenced(registry);
    }

    public CompletionStage<Void> createBasePaths() {
        return writer.createMissing(ZnodePaths.BASE, "");
    }

    public CompletionStage<Optional<String>> readClusterId() {
        return registry.read(ZnodePaths.CLUSTER_ID)
                .thenApply(node -> node.map(ClusterId::of).map(ClusterId::id));
    }

    /** Gives the cluster this id and turns the feature switch on, unless it has an id. Returns the id in force. */
    public CompletionStage<String> found(Uuid proposedId) {
        return writer.createMissing(List.of(ZnodePaths.CLUSTER, ZnodePaths.ROOKERY), "")
                .thenCompose(done -> writer.converge(List.of(proposedId), this::planFounding))
                .thenCompose(done -> readClusterId())
                .thenApply(Optional::orElseThrow);
    }

    public CompletionStage<FeatureSwitch> readFeatureSwitch() {
        return registry.read(ZnodePaths.FEATURE_SWITCH).thenApply(FeatureSwitch::of);
    }

    /** Nothing turns it off again. Turning it on twice changes nothing. */
    public CompletionStage<Void> turnFeaturesOn() {
        return writer.createMissing(List.of(ZnodePaths.ROOKERY), "")
                .thenCompose(done -> writer.converge(
                        List.of(ZnodePaths.FEATURE_SWITCH),
                        path -> registry.read(path)
                                .thenApply(
                                        node -> FeatureSwitch.of(node).enabled() ? List.of() : List.of(turnOn(node)))));
    }

    /** Empty during an election. */
    public CompletionStage<OptionalInt> readController() {
        return registry.read(ZnodePaths.CONTROLLER)
                .thenApply(node -> node.map(ClusterStore::controllerId).orElseGet(OptionalInt::empty));
    }

    /** Whether a KRaft controller has claimed this cluster's metadata. */
    public CompletionStage<Boolean> isMigrating() {
        return registry.readAll(List.of(ZnodePaths.KRAFT_MIGRATION, ZnodePaths.CONTROLLER))
                .thenApply(nodes -> nodes.get(0).isPresent()
                        || nodes.get(1).filter(ClusterStore::isKraftController).isPresent());
    }

    /**
     * The listener hears the present state before the stage completes, then every later one, perhaps twice. Once the
     * switch has been on, a missing node is an accident, and is put back.
     */
    public CompletionStage<Subscription> watchFeatureSwitch(Consumer<FeatureSwitch> listener) {
        var wasOn = new AtomicBoolean();
        return follow(ZnodePaths.FEATURE_SWITCH, node -> {
            if (node.isEmpty() && wasOn.get()) {
                turnFeaturesOn();
                return;
            }
            FeatureSwitch state = FeatureSwitch.of(node);
            wasOn.set(state.enabled());
            listener.accept(state);
        });
    }

    /** Writes the node that Kafka's brokers expect of a controller. Any feature in it would make them exit. */
    public CompletionStage<Void> createKafkaFeatures(BatchWriter controller) {
        String none = ZnodeJson.text(ZnodeJson.versioned(2).put("status", 1).set("features", ZnodeJson.object()));
        return controller.createMissing(List.of(ZnodePaths.KAFKA_FEATURES), none);
    }

    private CompletionStage<List<ZnodeOperation>> planFounding(Uuid id) {
        return readClusterId().thenCombine(registry.read(ZnodePaths.FEATURE_SWITCH), (existing, switchNode) -> {
            if (existing.isPresent()) {
                return List.of();
            }
            return List.of(
                    ZnodeOperation.create(
                            ZnodePaths.CLUSTER_ID, new ClusterId(id.toString(), Optional.empty()).toJson()),
                    turnOn(switchNode));
        });
    }

    private static ZnodeOperation turnOn(Optional<Znode> current) {
        var on = new FeatureSwitch(true, FeatureSwitch.of(current).epoch() + 1);
        return ZnodeOperation.put(ZnodePaths.FEATURE_SWITCH, on.toJson(), current);
    }

    private static boolean isKraftController(Znode node) {
        return ZnodeJson.parse(node, json -> json.path("kraftControllerEpoch").asInt(-1) >= 0);
    }

    private CompletionStage<Subscription> follow(String path, Consumer<Optional<Znode>> listener) {
        return new StandingWatch(registry, watch -> registry.read(path, watch).thenAccept(listener)).start();
    }

    public static int controllerEpoch(Znode node) {
        String text = node.text().strip();
        try {
            return Integer.parseInt(text);
        } catch (NumberFormatException notNumber) {
            throw new MalformedZnodeException(ZnodePaths.CONTROLLER_EPOCH, "'" + text + "' is not an integer");
        }
    }

    static OptionalInt controllerId(Znode node) {
        return ZnodeJson.parse(node, json -> OptionalInt.of(ZnodeJson.integer(json.required("brokerid"))));
    }
}
