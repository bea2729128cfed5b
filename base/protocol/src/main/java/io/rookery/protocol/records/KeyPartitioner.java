package io.rookery.protocol.records;

import io.netty.buffer.ByteBuf;

/** Puts a key where Kafka's Java producer does by default, which is by its 32-bit MurmurHash2. */
public final class KeyPartitioner {
    private static final int SEED = 0x9747b28c;
    private static final int MULTIPLIER = 0x5bd1e995;

    private KeyPartitioner() {}

    /** The key is the readable bytes, which are left as they are. */
    public static int partitionOf(ByteBuf key, int partitions) {
        ByteBuf rest = key.slice();
        int hash = SEED ^ rest.readableBytes();
        while (rest.isReadable(Integer.BYTES)) {
            int word = rest.readIntLE() * MULTIPLIER;
            hash = (hash * MULTIPLIER) ^ ((word ^ (word >>> 24)) * MULTIPLIER);
        }
        if (rest.isReadable()) {
            for (int shift = 0; rest.isReadable(); shift += Byte.SIZE) {
                hash ^= rest.readUnsignedByte() << shift;
            }
            hash *= MULTIPLIER;
        }
        hash = (hash ^ (hash >>> 13)) * MULTIPLIER;
        return ((hash ^ (hash >>> 15)) & Integer.MAX_VALUE) % partitions;
    }
}
