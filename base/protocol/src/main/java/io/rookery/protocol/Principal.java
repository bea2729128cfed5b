package io.rookery.protocol;

import org.jspecify.annotations.Nullable;

/**
 * Whom a connection acts for, as ACLs and quotas name it.
 *
 * @param details for plug-ins alone: how it logged in, or what they have made of that. No comparison looks at it
 */
public record Principal(String type, String name, @Nullable Object details) {
    /** Whoever has not logged in, nor shown a certificate. */
    public static final Principal ANONYMOUS = user("ANONYMOUS");

    public Principal(String type, String name) {
        this(type, name, null);
    }

    public static Principal user(String name) {
        return new Principal("User", name);
    }

    public Principal with(Object otherDetails) {
        return new Principal(type, name, otherDetails);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Principal that && type.equals(that.type) && name.equals(that.name);
    }

    @Override
    public int hashCode() {
        return 31 * type.hashCode() + name.hashCode();
    }

    @Override
    public String toString() {
        return type + ":" + name;
    }
}
