package io.rookery.registry.curator;

import io.rookery.registry.TooLargeException;
import io.rookery.runtime.Quoting;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** How large a request and a reply may be. A server does not tell its limit, so a lowered one is learnt from probes. */
final class SizeLimits {
    /** Every server is taken to accept a request of this size. */
    static final int SAFE_BYTES = 1024;

    /** A server's default {@code jute.maxbuffer}, which also bounds a node's name and its data. */
    static final int DEFAULT_BYTES = 0xfffff;

    private static final Logger LOG = LoggerFactory.getLogger(SizeLimits.class);
    private static final int SPLIT_ABOVE_BYTES = 128 * 1024;
    private static final int LEAST_REPLY_BYTES = 32 * 1024 * 1024;
    private static final int HEAP_PER_REPLY = 8;
    private static final long REFUSAL_NANOS = TimeUnit.MINUTES.toNanos(10);

    private final int replyBytes;
    private int splitAboveBytes = SPLIT_ABOVE_BYTES;
    private int refusedBytes = Integer.MAX_VALUE;
    private long refusedOnConnection;
    private long refusedAtNanos;

    SizeLimits(int replyBytes) {
        this.replyBytes = replyBytes;
    }

    /** A list of children comes in one reply, so the client takes as much as the heap can bear. */
    static int replyBytesOfThisJvm() {
        long share = Math.min(Runtime.getRuntime().maxMemory() / HEAP_PER_REPLY, Integer.MAX_VALUE / 4);
        return Math.max(Math.max((int) share, LEAST_REPLY_BYTES), Integer.getInteger("jute.maxbuffer", 0));
    }

    int replyBytes() {
        return replyBytes;
    }

    synchronized void learn(int acceptedBytes, int fatalBytes, long connection) {
        LOG.warn(
                "ZooKeeper takes a request of {} bytes, but drops the connection on one of {}. Larger ones are now split,"
                        + " or fail. Raise jute.maxbuffer on its servers to the default, {}.",
                acceptedBytes,
                fatalBytes,
                DEFAULT_BYTES);
        splitAboveBytes = Math.min(splitAboveBytes, acceptedBytes);
        refusedBytes = fatalBytes;
        refusedOnConnection = connection;
        refusedAtNanos = System.nanoTime();
    }

    synchronized boolean shouldSplit(int bytes) {
        return bytes > splitAboveBytes;
    }

    /** A refusal holds only for the connection that follows its probes, since a new limit takes a restart of the server. */
    synchronized void check(String path, int bytes, long connection) {
        if (bytes > DEFAULT_BYTES) {
            throw new TooLargeException(
                    "A request of %d bytes for %s exceeds ZooKeeper's limit of %d. Use shorter names."
                            .formatted(bytes, Quoting.quote(path), DEFAULT_BYTES));
        }
        if (bytes >= refusedBytes
                && connection <= refusedOnConnection + 1
                && System.nanoTime() - refusedAtNanos < REFUSAL_NANOS) {
            throw new TooLargeException(
                    ("ZooKeeper drops the connection on a request of %d bytes, and the one for %s has %d. Raise"
                                    + " jute.maxbuffer on its servers to the default, %d, or store less in that znode.")
                            .formatted(refusedBytes, Quoting.quote(path), bytes, DEFAULT_BYTES));
        }
    }

    TooLargeException replyTooLarge(String path) {
        return new TooLargeException(
                ("The connection to ZooKeeper breaks on every reply for %s, which must be over the limit of %d bytes."
                                + " Delete what is not needed there, or raise -Xmx or -Djute.maxbuffer for this program.")
                        .formatted(Quoting.quote(path), replyBytes));
    }

    /** The client has a limit of its own on one node's data, at which it passes on half a reply. */
    static TooLargeException nodeTooLarge(String path) {
        return new TooLargeException(
                "The znode %s is too large to read. Give this program the -Djute.maxbuffer of ZooKeeper's servers."
                        .formatted(Quoting.quote(path)));
    }
}
