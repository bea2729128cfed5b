package io.rookery.controller.leader;

import io.rookery.controller.context.ControllerContext;
import io.rookery.controller.state.ControlledPartition;
import io.rookery.protocol.Impairment;
import io.rookery.registry.topics.PartitionState;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletionStage;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Takes leaderships from impaired replicas, and such replicas out of ISRs, as soon as a better replica allows it. */
public final class Handovers {
    private static final Logger LOG = LoggerFactory.getLogger(Handovers.class);

    private record ImpairedLeader(int broker, Impairment reason) {}

    private final ControllerContext context;
    private final PartitionLeaders leaders;
    private final HandoverHistory history;
    private final Set<ControlledPartition> due = new LinkedHashSet<>();

    public Handovers(ControllerContext context, PartitionLeaders leaders, HandoverHistory history) {
        this.context = context;
        this.leaders = leaders;
        this.history = history;
    }

    /** Call it with the partitions that an event has changed. Those that can now be relieved are, in one later event. */
    public void notice(Collection<ControlledPartition> changed) {
        context.events().checkOwner();
        boolean queued = !due.isEmpty();
        changed.stream().filter(partition -> relieved(partition).isPresent()).forEach(due::add);
        if (!queued && !due.isEmpty()) {
            context.events().submit(() -> {
                List<ControlledPartition> partitions = List.copyOf(due);
                due.clear();
                return relieve(partitions);
            });
        }
    }

    public CompletionStage<Void> relieve(List<ControlledPartition> partitions) {
        Map<ControlledPartition, ImpairedLeader> before = new LinkedHashMap<>();
        for (ControlledPartition partition : partitions) {
            context.cluster()
                    .impairments(partition)
                    .worstOf(partition.leader())
                    .ifPresent(reason -> before.put(partition, new ImpairedLeader(partition.leader(), reason)));
        }
        return leaders.change(partitions, this::relieved).thenRunAsync(() -> record(before), context.events());
    }

    private Optional<PartitionState> relieved(ControlledPartition partition) {
        return partition.isDeleting()
                        || context.cluster().impairments(partition).isEmpty()
                ? Optional.empty()
                : partition.state().flatMap(context.election(partition)::relieve);
    }

    private void record(Map<ControlledPartition, ImpairedLeader> before) {
        Map<ImpairedLeader, List<ControlledPartition>> moved = new LinkedHashMap<>();
        before.forEach((partition, former) -> {
            if (partition.leader() != former.broker()) {
                history.add(partition.id(), former.broker(), partition.leader(), former.reason());
                moved.computeIfAbsent(former, any -> new ArrayList<>()).add(partition);
            }
        });
        moved.forEach((former, partitions) -> LOG.warn(
                "Broker {} has handed over {} partitions, such as {} to broker {}, as {}",
                former.broker(),
                partitions.size(),
                partitions.get(0),
                partitions.get(0).leader(),
                former.reason().description()));
    }
}
