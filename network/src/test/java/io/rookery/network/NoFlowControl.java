package io.rookery.network;

/** For a request that came on no connection. */
public final class NoFlowControl implements FlowControl {
    @Override
    public void keep(long change) {}

    @Override
    public void setMuted(boolean muted) {}
}
