package io.rookery.controller.topic;

import io.rookery.controller.context.ControllerContext;
import io.rookery.controller.leader.PartitionLeaders;
import io.rookery.controller.state.ClusterState;
import io.rookery.controller.state.MinimumIsrs;
import io.rookery.protocol.TopicPartition;
import io.rookery.registry.configs.ConfigEntity;
import io.rookery.registry.topics.NewTopic;
import io.rookery.registry.topics.PartitionState;
import io.rookery.registry.topics.TopicStore;
import io.rookery.registry.topics.TopicStore.StartedTopic;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.CompletionStage;

/** Stores a small topic and its first leaders in one write. Step by step that takes three, and ZooKeeper syncs each. */
record TopicStarter(ControllerContext context, PartitionLeaders leaders) {
    // The write cannot be divided, so it must stay far below any server's limit.
    private static final int MOST_PARTITIONS = 100;

    /** Returns the topics that are known to be stored. Of the others, any may be there, or have a rival in its place. */
    CompletionStage<List<StartedTopic>> store(List<NewTopic> topics) {
        return leaders.loadBrokerSettings()
                .thenComposeAsync(
                        loaded -> write(topics.stream()
                                .filter(topic -> topic.layout().partitions().size() <= MOST_PARTITIONS)
                                .map(this::elect)
                                .toList()),
                        context.events());
    }

    private StartedTopic elect(NewTopic topic) {
        ClusterState cluster = context.cluster();
        cluster.minimumIsrs()
                .learn(
                        ConfigEntity.topic(topic.name()),
                        Optional.ofNullable(topic.configs().get(MinimumIsrs.SETTING)));
        Map<Integer, PartitionState> states = new TreeMap<>();
        topic.layout()
                .partitions()
                .forEach((index, assignment) -> context.election(cluster.draftPartition(
                                new TopicPartition(topic.name(), index),
                                topic.layout().id(),
                                assignment))
                        .first()
                        .ifPresent(state -> states.put(index, state)));
        return new StartedTopic(topic, states);
    }

    private CompletionStage<List<StartedTopic>> write(List<StartedTopic> topics) {
        return new TopicStore(context.registry())
                .createStarted(topics, context.writer())
                .thenApplyAsync(
                        applied -> {
                            List<StartedTopic> stored = new ArrayList<>();
                            for (int index = 0; index < topics.size(); index++) {
                                StartedTopic started = topics.get(index);
                                if (applied.get(index)) {
                                    stored.add(started);
                                } else {
                                    // A rival's topic has its own settings.
                                    context.cluster()
                                            .minimumIsrs()
                                            .forget(ConfigEntity.topic(
                                                    started.topic().name()));
                                }
                            }
                            return stored;
                        },
                        context.events());
    }
}
