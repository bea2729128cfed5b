package io.rookery.registry.curator;

import static java.util.concurrent.CompletableFuture.completedFuture;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.zookeeper.KeeperException.Code;
import org.apache.zookeeper.ZooKeeper;
import org.apache.zookeeper.data.Stat;

/**
 * Finds out whether a request that was lost with its connection broke that connection by its size. Either end just hangs
 * up on what is too large, which looks like any outage. So before the request is sent again, probes that change nothing
 * grow to its size.
 *
 * <p>Size is blamed only when several connections in a row break at the same step. Each of them must first carry more
 * bytes in small probes, for longer, than the one before, which a link that breaks by itself does not do. A loss at any
 * other step starts the count again.
 *
 * <p>The pipeline sends nothing else meanwhile, so one thread at a time is here.
 */
final class OversizeDetector {
    private static final int LOSSES_TO_BLAME = 4;
    private static final long STEADY_NANOS_PER_LOSS = TimeUnit.MILLISECONDS.toNanos(250);
    private static final int SMALL_PROBES_AT_ONCE = 32;
    // The steps that are not a probe's size.
    private static final int ELSEWHERE = 0;
    private static final int REPLY = -1;

    private final ZooKeeperRequest<?> request;
    private final SizeLimits limits;
    private volatile int fatalStep = ELSEWHERE;
    private volatile int losses;
    private volatile boolean replyMayBeTooLarge;

    OversizeDetector(ZooKeeperRequest<?> request, SizeLimits limits) {
        this.request = request;
        this.limits = limits;
    }

    /** True if the request may now be sent on this connection, and false if the connection is lost. */
    CompletionStage<Boolean> probe(ZooKeeper handle, long connection) {
        var steady = new CompletableFuture<Boolean>();
        proveSteady(
                handle,
                (long) losses * Math.max(0, fatalStep),
                System.nanoTime() + losses * STEADY_NANOS_PER_LOSS,
                steady);
        return steady.thenCompose(alive -> alive
                        ? grow(handle, SizeLimits.SAFE_BYTES, request.bytes().getAsInt(), connection)
                        : lostAt(ELSEWHERE))
                .thenCompose(alive -> alive ? inspectNode(handle) : completedFuture(false));
    }

    /** Notes that the request itself was lost, after its probes had passed. Returns whether its reply is to blame. */
    boolean blamesReply() {
        count(replyMayBeTooLarge ? REPLY : ELSEWHERE);
        return losses >= LOSSES_TO_BLAME;
    }

    private void proveSteady(ZooKeeper handle, long bytes, long untilNanos, CompletableFuture<Boolean> steady) {
        if (bytes <= 0 && System.nanoTime() - untilNanos >= 0) {
            steady.complete(true);
            return;
        }
        send(handle, SizeLimits.SAFE_BYTES, SMALL_PROBES_AT_ONCE).thenAccept(alive -> {
            if (alive) {
                proveSteady(handle, bytes - SizeLimits.SAFE_BYTES * SMALL_PROBES_AT_ONCE, untilNanos, steady);
            } else {
                steady.complete(false);
            }
        });
    }

    private CompletionStage<Boolean> grow(ZooKeeper handle, int accepted, int goal, long connection) {
        if (accepted >= goal) {
            return completedFuture(true);
        }
        int bytes = Math.min(2 * accepted, goal);
        return send(handle, bytes, 1).thenCompose(alive -> {
            if (alive) {
                return grow(handle, bytes, goal, connection);
            }
            count(bytes);
            if (losses >= LOSSES_TO_BLAME) {
                limits.learn(accepted, bytes, connection);
            }
            return completedFuture(false);
        });
    }

    // No probe can draw a reply of a given size, but a node's figures clear most calls.
    private CompletionStage<Boolean> inspectNode(ZooKeeper handle) {
        replyMayBeTooLarge = false;
        if (request.reply() == ZooKeeperRequest.Reply.SMALL || request.canSplit()) {
            return completedFuture(true);
        }
        var alive = new CompletableFuture<Boolean>();
        handle.exists(
                request.path(),
                false,
                (code, path, context, stat) -> {
                    replyMayBeTooLarge = stat != null && largestReply(stat) >= limits.replyBytes();
                    alive.complete(!RequestPipeline.isLoss(Code.get(code)));
                },
                null);
        return alive.thenCompose(answered -> answered ? completedFuture(true) : lostAt(ELSEWHERE));
    }

    private long largestReply(Stat stat) {
        return SizeLimits.SAFE_BYTES
                + (request.reply() == ZooKeeperRequest.Reply.DATA
                        ? stat.getDataLength()
                        : (long) stat.getNumChildren() * SizeLimits.DEFAULT_BYTES);
    }

    private CompletionStage<Boolean> lostAt(int step) {
        count(step);
        return completedFuture(false);
    }

    private void count(int step) {
        int earlier = step == fatalStep ? losses : 0;
        losses = step == ELSEWHERE ? 0 : earlier + 1;
        fatalStep = step;
    }

    // A sync takes any path, changes nothing, and goes to the ensemble's leader as a write does.
    private static CompletionStage<Boolean> send(ZooKeeper handle, int bytes, int times) {
        String padding = "/" + "x".repeat(bytes - ZooKeeperRequest.HEADER_BYTES - Integer.BYTES - 1);
        var alive = new CompletableFuture<Boolean>();
        var open = new AtomicInteger(times);
        for (int sent = 0; sent < times; sent++) {
            handle.sync(
                    padding,
                    (code, path, context) -> {
                        boolean lost = RequestPipeline.isLoss(Code.get(code));
                        if (lost || open.decrementAndGet() == 0) {
                            alive.complete(!lost);
                        }
                    },
                    null);
        }
        return alive;
    }
}
