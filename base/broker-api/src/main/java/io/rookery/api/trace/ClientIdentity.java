package io.rookery.api.trace;

import io.rookery.api.route.Caller;
import io.rookery.protocol.Principal;

/** Who did something to records. It is all that links a fetch, which names no group, to a group's commits. */
public record ClientIdentity(String clientId, Principal principal, String host) {
    /** For what nobody is known to have done. */
    public static final ClientIdentity NONE = new ClientIdentity("", new Principal("", ""), "");

    /** The client id of {@code rookery group seek}, which tells its commits from a consumer's. */
    public static final String SEEK_CLIENT_ID = "rookery-seek";

    /** That of {@code rookery audit --against}, which reads for no group. */
    public static final String AUDIT_CLIENT_ID = "rookery-audit";

    public static ClientIdentity of(Caller caller) {
        return new ClientIdentity(caller.clientId(), caller.principal(), caller.host());
    }

    /** Whether it is one of Rookery's own tools, which read for no group, so that their every commit is a reset. */
    public boolean onlyResets() {
        return clientId.equals(SEEK_CLIENT_ID)
                || clientId.equals(AUDIT_CLIENT_ID)
                || clientId.equals("rookery-console");
    }

    /** Whether it has the default id of Kafka's admin client, as Kafka's tools do. */
    public boolean isAdminClient() {
        return clientId.startsWith("adminclient-");
    }
}
