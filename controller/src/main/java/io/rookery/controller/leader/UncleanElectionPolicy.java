package io.rookery.controller.leader;

import io.rookery.controller.context.ControllerContext;
import io.rookery.controller.state.ControlledPartition;
import io.rookery.registry.configs.ConfigEntity;
import io.rookery.registry.configs.ConfigStore;
import io.rookery.runtime.Stages;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletionStage;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Knows which topics allow a leader from outside the ISR. A topic's config is read only at the moment that it matters,
 * so it is never stale and costs nothing otherwise.
 */
final class UncleanElectionPolicy {
    private static final Logger LOG = LoggerFactory.getLogger(UncleanElectionPolicy.class);
    private static final String SETTING = "unclean.leader.election.enable";

    private final ControllerContext context;
    private final ConfigStore configs;

    UncleanElectionPolicy(ControllerContext context) {
        this.context = context;
        this.configs = new ConfigStore(context.registry());
    }

    /** The topics that allow an unclean election, among those that need one for any of these partitions. */
    CompletionStage<Set<String>> topicsAllowing(List<ControlledPartition> partitions) {
        return Stages.all(partitions.stream()
                        .filter(partition -> partition
                                .state()
                                .filter(context.election(partition)::needsUnclean)
                                .isPresent())
                        .map(partition -> partition.id().topic())
                        .distinct()
                        .map(topic -> allows(topic).thenApply(allowed -> allowed ? List.of(topic) : List.<String>of()))
                        .toList())
                .thenApply(topics -> topics.stream().flatMap(List::stream).collect(Collectors.toSet()));
    }

    private CompletionStage<Boolean> allows(String topic) {
        Stream<ConfigEntity> strongestFirst = Stream.of(
                ConfigEntity.topic(topic),
                ConfigEntity.broker(context.config().brokerId()),
                ConfigEntity.CLUSTER_DEFAULT);
        return Stages.all(strongestFirst.map(configs::read).toList()).handle((layers, failure) -> {
            if (failure != null) {
                LOG.warn(
                        "No unclean election for topic {}: {}",
                        topic,
                        Stages.cause(failure).getMessage());
                return false;
            }
            return layers.stream()
                    .flatMap(overrides -> Stream.ofNullable(overrides.get(SETTING)))
                    .findFirst()
                    .map(value -> Boolean.parseBoolean(value.strip()))
                    .orElse(context.config().uncleanLeaderElection());
        });
    }
}
