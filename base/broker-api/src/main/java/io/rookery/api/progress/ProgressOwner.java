package io.rookery.api.progress;

import io.netty.buffer.ByteBufUtil;
import io.rookery.protocol.Uuid;

/**
 * Whose progress it is. An owner's keys are listed and deleted together. They lie in one partition of the store, so one
 * broker takes all their writes.
 *
 * @param kind a short constant of the feature, such as "share-group". It is stored, so it can never change
 * @param name such as a group's id
 */
public record ProgressOwner(String kind, String name) {
    /** Each part may have 32,767 bytes of UTF-8, as any string in a request. */
    public ProgressOwner {
        if (isTooLong(kind) || isTooLong(name)) {
            throw new IllegalArgumentException("The kind and the name of an owner may each have 32767 bytes");
        }
    }

    public ProgressKey key(Uuid topicId, int partition) {
        return new ProgressKey(this, topicId, partition);
    }

    private static boolean isTooLong(String text) {
        return ByteBufUtil.utf8Bytes(text) > Short.MAX_VALUE;
    }
}
