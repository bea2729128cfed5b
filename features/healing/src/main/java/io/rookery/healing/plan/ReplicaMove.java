package io.rookery.healing.plan;

/** One step in a draft. If the other broker has a replica already, only the leadership moves. */
record ReplicaMove(int partition, DraftBroker from, DraftBroker to) {
    void applyTo(DraftLayout draft) {
        if (to.partitions.contains(partition)) {
            draft.prefer(partition, to);
        } else {
            draft.moveReplica(partition, from, to);
        }
    }
}
