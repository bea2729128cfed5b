package io.rookery.controller.topic;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.controller.context.ControllerContext;
import io.rookery.controller.delivery.ControllerChannelManager;
import io.rookery.controller.leader.PartitionLeaders;
import io.rookery.controller.state.ClusterState;
import io.rookery.controller.state.ControlledPartition;
import io.rookery.controller.state.ControlledTopic;
import io.rookery.protocol.ApiError;
import io.rookery.protocol.Uuid;
import io.rookery.registry.MalformedZnodeException;
import io.rookery.registry.backup.AwaitedBrokers;
import io.rookery.registry.topics.NewTopic;
import io.rookery.registry.topics.TopicLayout;
import io.rookery.registry.topics.TopicStore;
import io.rookery.registry.topics.TopicStore.StartedTopic;
import io.rookery.runtime.Stages;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.function.Supplier;
import java.util.random.RandomGenerator;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Follows the topic nodes, which any broker may create or extend. */
public final class TopicTracker {
    private static final Logger LOG = LoggerFactory.getLogger(TopicTracker.class);
    private static final int TOPICS_PER_MILLISECOND_OF_PAUSE = 100;

    private final ControllerContext context;
    private final ClusterState cluster;
    private final PartitionLeaders leaders;

    private final TopicStore store;
    private final Set<String> unreadable = new HashSet<>();
    private final Runnable listWatch;
    private final TopicIdRecovery idRecovery;
    private Supplier<CompletionStage<Void>> onIdsFound = () -> completedFuture(null);
    private boolean hasCreated;
    private boolean awaitsNoBroker;

    /** A record, so that the registry keeps one watch for a topic however often it is read. */
    private record TopicWatch(TopicTracker tracker, String name) implements Runnable {
        @Override
        public void run() {
            tracker.context.events().submit(() -> tracker.onTopicChanged(name));
        }
    }

    public TopicTracker(
            ControllerContext context,
            PartitionLeaders leaders,
            ControllerChannelManager channelManager,
            RandomGenerator random) {
        this.context = context;
        this.cluster = context.cluster();
        this.leaders = leaders;
        this.idRecovery = new TopicIdRecovery(context, channelManager, random, this::takeOn);
        this.store = new TopicStore(context.registry());
        this.listWatch = () -> context.events().execute(this::onListChanged);
    }

    /** Adds the topics that are new in ZooKeeper, and returns their partitions, which have no leaders yet. */
    public CompletionStage<List<ControlledPartition>> discover() {
        return store.readNames(listWatch)
                .thenComposeAsync(
                        names -> read(
                                names.stream().filter(name -> !isWatched(name)).toList()),
                        context.events());
    }

    /** Brings these topics up to date, and returns the partitions that this added. */
    CompletionStage<List<ControlledPartition>> read(List<String> names) {
        if (names.isEmpty()) {
            return completedFuture(List.of());
        }
        return Stages.all(names.stream().map(this::readLayout).toList())
                .thenComposeAsync(
                        layouts -> {
                            List<ControlledPartition> added = new ArrayList<>();
                            Map<String, Uuid> knownIds = new LinkedHashMap<>();
                            for (int index = 0; index < names.size(); index++) {
                                String name = names.get(index);
                                Optional<TopicLayout> layout = layouts.get(index);
                                if (layout.isPresent() && layout.get().id().isZero()) {
                                    cluster.topic(name)
                                            .ifPresentOrElse(
                                                    known -> knownIds.put(name, known.id()),
                                                    () -> idRecovery.add(name, layout.get()));
                                } else if (!unreadable.contains(name)) {
                                    idRecovery.remove(name);
                                    added.addAll(apply(name, layout));
                                }
                            }
                            return knownIds.isEmpty()
                                    ? completedFuture(added)
                                    : store.assignIds(knownIds, context.writer())
                                            .thenComposeAsync(
                                                    done -> read(List.copyOf(knownIds.keySet())), context.events())
                                            .thenApply(more -> Stream.concat(added.stream(), more.stream())
                                                    .toList());
                        },
                        context.events());
    }

    /** See {@link TopicStarter#store}. Adopt them next. */
    CompletionStage<List<StartedTopic>> storeStarted(List<NewTopic> topics) {
        return new TopicStarter(context, leaders).store(topics);
    }

    /** Reads topics that this controller has just created or extended, and gives their new partitions leaders. */
    CompletionStage<Void> activate(List<String> names) {
        return read(names)
                .thenComposeAsync(
                        added -> {
                            added.forEach(partition -> partition.startAt(0));
                            return leaders.settle(added);
                        },
                        context.events());
    }

    /** Takes on topics that were stored with their first states. The read that sets their watches need not hold up the brokers. */
    CompletionStage<Void> adopt(List<StartedTopic> started) {
        if (started.isEmpty()) {
            return completedFuture(null);
        }
        hasCreated = true;
        List<ControlledPartition> added = new ArrayList<>();
        for (StartedTopic each : started) {
            for (ControlledPartition partition :
                    apply(each.topic().name(), Optional.of(each.topic().layout()))) {
                partition.startAt(0);
                Optional.ofNullable(each.states().get(partition.id().partition()))
                        .ifPresent(first -> leaders.adoptFirst(partition, first));
                added.add(partition);
            }
        }
        List<String> names = started.stream().map(each -> each.topic().name()).toList();
        context.events()
                .submit(() -> reload(names.stream().filter(this::isWatched).toList()));
        return leaders.settle(added);
    }

    /** As {@link #activate}, for partitions that may have been served before. */
    CompletionStage<Void> reload(List<String> names) {
        return read(names).thenComposeAsync(leaders::load, context.events());
    }

    /** See {@link AwaitedBrokers#refusal}. Only a restore makes brokers awaited, and it ends this controller's epoch. */
    CompletionStage<Optional<ApiError>> refusalOfNewTopics() {
        return awaitsNoBroker
                ? completedFuture(Optional.empty())
                : new AwaitedBrokers(context.registry())
                        .refusal()
                        .thenApplyAsync(
                                refusal -> {
                                    awaitsNoBroker = refusal.isEmpty();
                                    return refusal;
                                },
                                context.events());
    }

    /** Whether the topic is in ZooKeeper, and is left out of the cluster until its id is known. */
    boolean awaitsId(String name) {
        return idRecovery.contains(name);
    }

    /** The listener runs within the event that adds such topics to the cluster. */
    void onIdsFound(Supplier<CompletionStage<Void>> listener) {
        onIdsFound = listener;
    }

    private CompletionStage<Void> takeOn(List<String> names) {
        return read(names)
                .thenComposeAsync(
                        added -> onIdsFound.get().thenComposeAsync(done -> leaders.load(added), context.events()),
                        context.events());
    }

    // Only a listing sets the watch again. The pause grows with the list, so that a stream of new topics shares
    // listings instead of costing the square of their number.
    private void onListChanged() {
        context.events().submitAfter(cluster.topics().size() / TOPICS_PER_MILLISECOND_OF_PAUSE, this::lookForNewTopics);
    }

    // While this controller keeps creating topics, their count shows whether anybody else has. A listing ends the run.
    private CompletionStage<Void> lookForNewTopics() {
        if (!hasCreated) {
            return loadNewTopics();
        }
        hasCreated = false;
        return store.count()
                .thenComposeAsync(
                        count -> {
                            if (count != cluster.topics().size()) {
                                return loadNewTopics();
                            }
                            onListChanged();
                            return completedFuture(null);
                        },
                        context.events());
    }

    private CompletionStage<Void> loadNewTopics() {
        return discover().thenComposeAsync(leaders::load, context.events());
    }

    // Reading a topic that this controller has erased would leave a watch on it for ever.
    private CompletionStage<Void> onTopicChanged(String name) {
        return isWatched(name) ? reload(List.of(name)) : completedFuture(null);
    }

    private boolean isWatched(String name) {
        return cluster.topic(name).isPresent() || unreadable.contains(name) || idRecovery.contains(name);
    }

    // One broken node must not cost the cluster its controller.
    private CompletionStage<Optional<TopicLayout>> readLayout(String name) {
        context.events().checkOwner();
        unreadable.remove(name);
        return store.read(name, new TopicWatch(this, name))
                .exceptionallyAsync(
                        failure -> {
                            if (!(Stages.cause(failure) instanceof MalformedZnodeException malformed)) {
                                throw new CompletionException(Stages.cause(failure));
                            }
                            LOG.error("{}", malformed.getMessage());
                            context.events().checkOwner();
                            unreadable.add(name);
                            return Optional.empty();
                        },
                        context.events());
    }

    private List<ControlledPartition> apply(String name, Optional<TopicLayout> found) {
        cluster.topic(name)
                .filter(known ->
                        found.filter(layout -> layout.id().equals(known.id())).isEmpty())
                .ifPresent(this::forget);
        if (found.isEmpty()) {
            return List.of();
        }
        ControlledTopic topic = cluster.topic(name)
                .orElseGet(() -> cluster.addTopic(name, found.get().id()));
        List<ControlledPartition> added = new ArrayList<>();
        found.get().partitions().forEach((index, assignment) -> {
            if (topic.partition(index).isEmpty()) {
                added.add(cluster.addPartition(topic, index, assignment));
            }
        });
        if (topic.isDeleting()) {
            added.forEach(context.requestBatch()::deletionBegan);
        }
        return added;
    }

    // Nobody asked for a deletion. Brokers that were told of one would drop the groups' offsets.
    private void forget(ControlledTopic topic) {
        LOG.warn(
                "Topic {} with id {} has gone from ZooKeeper without a deletion. Brokers set its logs aside: see `rookery stray list`.",
                topic.name(),
                topic.id());
        if (!topic.isDeleting()) {
            topic.beginDeletion();
        }
        context.requestBatch().topicVanished();
        cluster.remove(topic);
    }
}
