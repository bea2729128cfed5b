package io.rookery.healing.plan;

/** A broker in a draft, with what it holds so far. */
final class DraftBroker {
    final int id;
    final boolean running;
    final Rack rack;
    final PartitionBitSet partitions;
    int replicas;
    int leaders;
    long bytes;

    DraftBroker(int id, boolean running, Rack rack, int capacity) {
        this.id = id;
        this.running = running;
        this.rack = rack;
        this.partitions = new PartitionBitSet(capacity);
    }
}
