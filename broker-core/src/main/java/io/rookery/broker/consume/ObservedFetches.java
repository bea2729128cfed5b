package io.rookery.broker.consume;

import io.rookery.api.route.Caller;
import io.rookery.api.route.ConnectionState;
import io.rookery.api.trace.RangeObserver;
import io.rookery.api.trace.RangeObservers;
import io.rookery.protocol.Uuid;
import io.rookery.replication.fetch.FetchListener;

/** Passes a connection's fetches on to its observer. */
final class ObservedFetches implements ConnectionState, FetchListener {
    private volatile RangeObserver observer = RangeObserver.NONE;

    static FetchListener of(Caller caller, RangeObservers observers) {
        ObservedFetches fetches = caller.connection().state(ObservedFetches.class, ObservedFetches::new);
        fetches.observer = observers.of(caller);
        return fetches;
    }

    @Override
    public void fetched(Uuid topicId, int partition, long from, long to) {
        observer.fetched(topicId, partition, from, to);
    }

    @Override
    public void refused(Uuid topicId, int partition, long offset, long logStartOffset) {
        observer.refused(topicId, partition, offset, logStartOffset);
    }

    @Override
    public void endWaits(boolean peerClosed) {}

    @Override
    public void closed(boolean aborted) {}
}
