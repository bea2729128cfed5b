package io.rookery.queues.session;

import io.rookery.api.route.ConnectionState;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** Ends the share sessions of a connection with it, so that a dead worker's records need not wait for their locks. */
final class ShareConnection implements ConnectionState {
    private final Set<ShareSession> sessions = new LinkedHashSet<>();
    private volatile boolean peerGone;
    private boolean closed;

    /** If so, a fetch must acquire nothing, since that would use up a delivery. */
    boolean isPeerGone() {
        return peerGone;
    }

    /** Called in a task of the session's group. */
    void add(ShareSession session) {
        synchronized (this) {
            if (!closed) {
                sessions.add(session);
                return;
            }
        }
        end(session);
    }

    synchronized void remove(ShareSession session) {
        sessions.remove(session);
    }

    @Override
    public void endWaits(boolean peerClosed) {
        if (peerClosed) {
            peerGone = true;
        }
    }

    @Override
    public void closed(boolean aborted) {
        peerGone = true;
        List<ShareSession> ended;
        synchronized (this) {
            closed = true;
            ended = List.copyOf(sessions);
        }
        ended.forEach(this::end);
    }

    private void end(ShareSession session) {
        session.group.execute(() -> {
            if (equals(session.connection)) {
                session.group.close(session);
            }
        });
    }
}
