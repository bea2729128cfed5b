package io.rookery.routing.delivery;

import io.rookery.protocol.ApiException;
import io.rookery.protocol.Bytes;
import io.rookery.protocol.LeaderAndEpoch;
import io.rookery.replication.replica.Replica;
import io.rookery.routing.cursor.RouteCursor;
import io.rookery.routing.cursor.RouteFormat;
import io.rookery.routing.cursor.RouteRevisions;
import io.rookery.routing.timer.TimerIndex;
import io.rookery.runtime.Stages;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps a follower's timers up to its leader's stored cursor, so that it has little to read if it must take over. */
public final class RouteFollower {
    private static final Logger LOG = LoggerFactory.getLogger(RouteFollower.class);

    private final DeliveryContext context;
    private final SourceLog source;
    private final TimerIndex index;
    private AttemptExecutor executor;
    private @Nullable DueTimes dueTimes;
    private @Nullable TimerLoader loader;

    public RouteFollower(DeliveryContext context, Replica replica, TimerIndex index) {
        this.context = context;
        this.index = index;
        source = new SourceLog(replica, LeaderAndEpoch.NO_EPOCH, context.reader());
        executor = new AttemptExecutor(context.lane());
    }

    /** What fails is tried again with the next cursor. */
    public void onCursor(Bytes cursorBytes, Bytes revisionBytes) {
        close();
        executor = new AttemptExecutor(context.lane());
        try {
            RouteCursor stored = RouteFormat.cursorIn(cursorBytes.toArray());
            RouteRevisions revisions = RouteFormat.revisionsIn(revisionBytes.toArray());
            if (dueTimes == null || !dueTimes.revisions().equals(revisions)) {
                dueTimes = new DueTimes(revisions);
            }
            long intactOffset = source.intactBelow(stored.scanOffset(), stored.epoch());
            RouteCursor own = stored.truncatedTo(intactOffset, source.epochBefore(intactOffset));
            TimerLoader.verify(index, source);
            index.truncateTo(own.scanOffset());
            loader = new TimerLoader(source, index, own, dueTimes, context.memory(), executor);
            loader.loaded().exceptionally(this::note);
            loader.wake();
        } catch (ApiException unusable) {
            note(unusable);
        }
    }

    public void wake() {
        if (loader != null) {
            loader.wake();
        }
    }

    public void close() {
        executor.end();
        loader = null;
    }

    private @Nullable Void note(Throwable failure) {
        Throwable cause = Stages.cause(failure);
        if (cause instanceof ApiException) {
            LOG.debug("The timers of {} fall behind: {}", source.id(), cause.getMessage());
        } else {
            LOG.error("The timers of {} cannot be made", source.id(), cause);
        }
        return null;
    }
}
