package io.rookery.protocol;

/** Whom a connection acts for, as ACLs and quotas name it. */
public record Principal(String type, String name) {
    /** Whoever has not logged in, nor shown a certificate. */
    public static final Principal ANONYMOUS = user("ANONYMOUS");

    public static Principal user(String name) {
        return new Principal("User", name);
    }

    @Override
    public String toString() {
        return type + ":" + name;
    }
}
