package io.rookery.protocol.acl;

/** What one principal may or may not do, from one address, to the resources of a pattern. */
public record AclEntry(String principal, String host, AclOperation operation, Permission permission) {
    public static final String ANY_PRINCIPAL = "User:*";
    public static final String ANY_HOST = "*";

    public boolean appliesTo(String caller, String address) {
        return (principal.equals(caller) || principal.equals(ANY_PRINCIPAL))
                && (host.equals(address) || host.equals(ANY_HOST));
    }
}
