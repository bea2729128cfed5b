package io.rookery.tiering.store;

import io.rookery.runtime.Stages;

/** Why an object could not be read or changed. The message reaches logs and clients, so it must hold no secret. */
public final class ObjectStoreException extends RuntimeException {
    private static final long serialVersionUID = 1;

    /** What the caller can conclude. */
    public enum Kind {
        /** The bucket has answered that it has no such object. A bucket that does not exist is a refusal. */
        MISSING,
        /** Somebody must correct a setting or a right. */
        REFUSED,
        /** Another attempt may succeed. */
        PASSING,
        /** The object has been read, but fails its checksum or has a format that this release does not know. */
        UNREADABLE
    }

    private final Kind kind;

    public ObjectStoreException(Kind kind, String message) {
        super(message, null, false, false);
        this.kind = kind;
    }

    public Kind kind() {
        return kind;
    }

    public static ObjectStoreException missing(String key) {
        return new ObjectStoreException(Kind.MISSING, "The object " + key + " is missing.");
    }

    /** Looks through the wrapper of a dependent stage. */
    public static boolean isMissing(Throwable failure) {
        return Stages.cause(failure) instanceof ObjectStoreException refusal && refusal.kind == Kind.MISSING;
    }
}
