package io.rookery.network.sasl;

import io.rookery.protocol.Principal;

/**
 * Whom a login lets in, and for how long.
 *
 * @param lifetimeMillis how long its credential still holds; 0 is for ever
 * @param delegated whether that credential is a delegation token
 */
public record Admission(Principal principal, long lifetimeMillis, boolean delegated, Revocation revocation) {
    /** Tells a connection that the credential with which it logged in has been deleted. */
    public interface Revocation {
        /** For credentials that cannot be deleted while the broker runs. */
        Revocation NONE = listener -> () -> {};

        /** Any thread may call the listener, at once if the credential is gone already. The result ends the watch. */
        Runnable watch(Runnable listener);
    }

    public static Admission of(String user) {
        return new Admission(Principal.user(user), 0, false, Revocation.NONE);
    }

    public static Admission expiring(String user, long lifetimeMillis) {
        return new Admission(Principal.user(user), Math.max(1, lifetimeMillis), false, Revocation.NONE);
    }

    /** How long the session lasts under a listener's own limit. For both, 0 is for ever. */
    public long sessionMillis(long limitMillis) {
        return lifetimeMillis == 0 || limitMillis == 0
                ? Math.max(lifetimeMillis, limitMillis)
                : Math.min(lifetimeMillis, limitMillis);
    }
}
