package io.rookery.routing.delivery;

import io.netty.buffer.ByteBuf;

/** Chooses the partition that Kafka's Java producer would for a key: by MurmurHash2, with its seed. */
final class KeyPartitioner {
    private static final int SEED = 0x9747b28c;
    private static final int MULTIPLIER = 0x5bd1e995;

    private KeyPartitioner() {}

    static int partitionOf(ByteBuf key, int partitions) {
        return (hash(key.slice()) & Integer.MAX_VALUE) % partitions;
    }

    private static int hash(ByteBuf bytes) {
        int hash = SEED ^ bytes.readableBytes();
        while (bytes.isReadable(Integer.BYTES)) {
            int word = bytes.readIntLE() * MULTIPLIER;
            hash = (hash * MULTIPLIER) ^ ((word ^ (word >>> 24)) * MULTIPLIER);
        }
        if (bytes.isReadable()) {
            for (int shift = 0; bytes.isReadable(); shift += Byte.SIZE) {
                hash ^= bytes.readUnsignedByte() << shift;
            }
            hash *= MULTIPLIER;
        }
        hash = (hash ^ (hash >>> 13)) * MULTIPLIER;
        return hash ^ (hash >>> 15);
    }
}
