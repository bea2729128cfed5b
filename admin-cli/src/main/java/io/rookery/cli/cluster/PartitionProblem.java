package io.rookery.cli.cluster;

import io.rookery.cli.client.DescribedPartition;
import java.util.Locale;
import java.util.Optional;

/** What is wrong with a partition, from bad to worse.  */
enum PartitionProblem {
    UNDER_REPLICATED,
    /** Its leader is on a disk that is running out of room. */
    DISK_FULL,
    BELOW_MINIMUM,
    OFFLINE;

    /** Replicas that a reassignment is still adding are not missed. */
    static Optional<PartitionProblem> of(DescribedPartition partition, int adding, int minimumInSync) {
        int expected = partition.replicas().size() - adding;
        int inSync = partition.inSync().size();
        if (partition.leader().isEmpty()) {
            return Optional.of(OFFLINE);
        }
        if (inSync >= expected) {
            return Optional.empty();
        }
        return Optional.of(inSync < minimumInSync ? BELOW_MINIMUM : UNDER_REPLICATED);
    }

    String label() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
}
