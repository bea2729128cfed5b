package io.rookery.registry.topics;

import io.rookery.protocol.TopicPartition;
import io.rookery.registry.Znode;
import io.rookery.registry.ZnodeOperation;
import io.rookery.registry.ZnodePaths;
import io.rookery.registry.configs.ConfigStore;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** A topic to be written. */
public record NewTopic(String name, TopicLayout layout, Map<String, String> configs) {
    /** Its write must stay within {@link TopicLayout#MAX_BYTES}. */
    public int sizeInBytes() {
        return ZnodeOperation.sizeInBytes(operations(Optional.empty()));
    }

    // One multi, so that nobody sees the topic without its config, and a loser cannot overwrite the winner's.
    List<ZnodeOperation> operations(Optional<Znode> leftoverConfig) {
        return List.of(
                ZnodeOperation.put(ZnodePaths.topicConfig(name), ConfigStore.toJson(configs), leftoverConfig),
                ZnodeOperation.create(ZnodePaths.topic(name), layout.toJson()));
    }

    List<ZnodeOperation> operationsWith(Map<Integer, PartitionState> firstStates) {
        List<ZnodeOperation> all = new ArrayList<>(operations(Optional.empty()));
        all.add(ZnodeOperation.create(ZnodePaths.partitions(name), ""));
        firstStates.forEach((index, state) -> {
            var partition = new TopicPartition(name, index);
            all.add(ZnodeOperation.create(ZnodePaths.partition(partition), ""));
            all.add(ZnodeOperation.create(ZnodePaths.partitionState(partition), state.toJson()));
        });
        return all;
    }

    @Override
    public String toString() {
        return name;
    }
}
