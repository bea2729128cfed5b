package io.rookery.network.sasl;

import io.rookery.protocol.Principal;
import java.util.Map;

/**
 * Whom a login lets in, and for how long.
 *
 * @param lifetimeMillis how long its credential still holds; 0 is for ever
 * @param delegated whether that credential is a delegation token
 * @param negotiated what a principal builder may ask for besides the user's name
 */
public record Admission(
        Principal principal,
        long lifetimeMillis,
        boolean delegated,
        Revocation revocation,
        Map<String, Object> negotiated) {
    /** The key in {@link #negotiated} for the whole Kerberos principal. */
    public static final String AUTHORIZATION_ID = "authorization.id";

    /** The key for the token's text, or the object that a callback handler has made of it. */
    public static final String OAUTH_TOKEN = "OAUTHBEARER.token";

    /** Tells a connection that the credential with which it logged in has been deleted. */
    public interface Revocation {
        /** For credentials that cannot be deleted while the broker runs. */
        Revocation NONE = listener -> () -> {};

        /** Any thread may call the listener, at once if the credential is gone already. The result ends the watch. */
        Runnable watch(Runnable listener);
    }

    public Admission(Principal principal, long lifetimeMillis, boolean delegated, Revocation revocation) {
        this(principal, lifetimeMillis, delegated, revocation, Map.of());
    }

    public static Admission of(String user) {
        return new Admission(Principal.user(user), 0, false, Revocation.NONE);
    }

    public static Admission expiring(String user, long lifetimeMillis) {
        return new Admission(Principal.user(user), Math.max(1, lifetimeMillis), false, Revocation.NONE);
    }

    public Admission knowing(Map<String, Object> properties) {
        return new Admission(principal, lifetimeMillis, delegated, revocation, properties);
    }

    /** What was negotiated may hold a token. */
    @Override
    public String toString() {
        return principal.toString();
    }

    /** How long the session lasts under a listener's own limit. For both, 0 is for ever. */
    public long sessionMillis(long limitMillis) {
        return lifetimeMillis == 0 || limitMillis == 0
                ? Math.max(lifetimeMillis, limitMillis)
                : Math.min(lifetimeMillis, limitMillis);
    }
}
