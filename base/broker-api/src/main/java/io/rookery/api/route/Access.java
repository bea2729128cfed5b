package io.rookery.api.route;

import static io.rookery.protocol.acl.AclOperation.CREATE;
import static io.rookery.protocol.acl.AclOperation.DESCRIBE;
import static io.rookery.protocol.acl.ResourceType.CLUSTER;
import static io.rookery.protocol.acl.ResourceType.TOPIC;

import io.rookery.security.acl.AclRights;
import io.rookery.security.audit.AuditLog;
import io.rookery.network.RequestContext;
import io.rookery.protocol.acl.AclOperation;
import io.rookery.protocol.acl.ResourceType;
import io.rookery.runtime.Quoting;
import java.util.Locale;

/** One request's questions about its sender's rights. */
record Access(RequestContext call, AclRights grants, AuditLog audit) {
    int version() {
        return call.version();
    }

    /** For what the request asks for: a denial is audited. */
    boolean allows(AclOperation operation, ResourceType type, String name) {
        if (holds(operation, type, name)) {
            return true;
        }
        audit.denied(call, operation, type, name);
        return false;
    }

    boolean allowsOnCluster(AclOperation operation) {
        return allows(operation, CLUSTER, ResourceType.CLUSTER_NAME);
    }

    /** For filtering a list, or for one of several rights that would do: a denial is not audited. */
    boolean holds(AclOperation operation, ResourceType type, String name) {
        return grants.holds(operation, type, name);
    }

    boolean holdsOnCluster(AclOperation operation) {
        return holds(operation, CLUSTER, ResourceType.CLUSTER_NAME);
    }

    boolean allowsCreating(String topic) {
        return holdsOnCluster(CREATE) || allows(CREATE, TOPIC, topic);
    }

    /** Cuts the operations that a handler has listed down to those that the sender may do. */
    int narrow(int operations, ResourceType type, String name) {
        return operations == AuthorizedOperations.OMITTED ? operations : operations & grants.operationsOn(type, name);
    }

    int narrowOnCluster(int operations) {
        return operations == AuthorizedOperations.OMITTED || holdsOnCluster(DESCRIBE)
                ? narrow(operations, CLUSTER, ResourceType.CLUSTER_NAME)
                : 0;
    }

    /** The text for an answer. It names no resource, which the sender may not be allowed to know of. */
    String lacks(AclOperation operation, ResourceType type) {
        return "%s is not allowed %s on this %s. Ask for an ACL."
                .formatted(
                        Quoting.quote(call.principal().toString()),
                        operation,
                        type.name().toLowerCase(Locale.ROOT).replace('_', ' '));
    }
}
