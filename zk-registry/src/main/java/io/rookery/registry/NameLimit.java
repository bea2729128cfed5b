package io.rookery.registry;

import io.netty.buffer.ByteBufUtil;
import io.rookery.protocol.ApiException;
import io.rookery.protocol.ErrorCode;
import io.rookery.runtime.Quoting;

/**
 * The limit on a name that becomes a znode's. All the names in a folder come in one reply, so a few hundred of the
 * longest that Kafka's protocol allows would make it unreadable. Only new znodes are held to it.
 */
public final class NameLimit {
    /** Several times the longest distinguished names and Kerberos principals in use. */
    public static final int MAX_BYTES = 4096;

    private NameLimit() {}

    public static boolean allows(String name) {
        return ByteBufUtil.utf8Bytes(name) <= MAX_BYTES;
    }

    public static ApiException refusal(String name, ErrorCode code) {
        return new ApiException(
                code,
                "The name %s has %d bytes in UTF-8, but one that is stored in ZooKeeper may have %d. Choose a shorter one."
                        .formatted(Quoting.quote(name), ByteBufUtil.utf8Bytes(name), MAX_BYTES));
    }
}
