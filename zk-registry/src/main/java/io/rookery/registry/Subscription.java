package io.rookery.registry;

/** A standing interest in changes. */
public interface Subscription {
    void cancel();
}
