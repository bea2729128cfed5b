package io.rookery.api.route;

import static io.rookery.protocol.acl.AclOperation.CREATE;
import static io.rookery.protocol.acl.AclOperation.DESCRIBE;
import static io.rookery.protocol.acl.ResourceType.CLUSTER;
import static io.rookery.protocol.acl.ResourceType.GROUP;
import static io.rookery.protocol.acl.ResourceType.TOPIC;
import static io.rookery.protocol.acl.ResourceType.TRANSACTIONAL_ID;

import io.rookery.network.RequestContext;
import io.rookery.protocol.ApiError;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.acl.AclOperation;
import io.rookery.protocol.acl.ResourceType;
import io.rookery.runtime.Quoting;
import java.util.Locale;

/** One request's questions about its sender's rights. */
public record Access(RequestContext call, Rights rights, Auditor auditor) {
    public int version() {
        return call.version();
    }

    /** For what the request asks for: a denial is audited. */
    public boolean allows(AclOperation operation, ResourceType type, String name) {
        if (rights.allows(operation, type, name)) {
            return true;
        }
        auditor.denied(call, operation, type, name);
        return false;
    }

    public boolean allowsOnCluster(AclOperation operation) {
        return allows(operation, CLUSTER, ResourceType.CLUSTER_NAME);
    }

    /** For filtering a list, or for one of several rights that would do: a denial is not audited. */
    public boolean holds(AclOperation operation, ResourceType type, String name) {
        return rights.holds(operation, type, name);
    }

    public boolean holdsOnCluster(AclOperation operation) {
        return holds(operation, CLUSTER, ResourceType.CLUSTER_NAME);
    }

    public boolean allowsCreating(String topic) {
        return holdsOnCluster(CREATE) || allows(CREATE, TOPIC, topic);
    }

    /** Cuts the operations that a handler has listed down to those that the sender may do. */
    public int narrow(int operations, ResourceType type, String name) {
        return operations == AuthorizedOperations.OMITTED ? operations : operations & rights.operationsOn(type, name);
    }

    public int narrowOnCluster(int operations) {
        return operations == AuthorizedOperations.OMITTED || holdsOnCluster(DESCRIBE)
                ? narrow(operations, CLUSTER, ResourceType.CLUSTER_NAME)
                : 0;
    }

    /** The text for an answer. It names no resource, which the sender may not be allowed to know of. */
    public String lacks(AclOperation operation, ResourceType type) {
        return "%s is not allowed %s on this %s. Ask for an ACL."
                .formatted(
                        Quoting.quote(call.principal().toString()),
                        operation,
                        type.name().toLowerCase(Locale.ROOT).replace('_', ' '));
    }

    /** The code and the text for an answer that is refused for want of this right. */
    public ApiError refusal(AclOperation operation, ResourceType type) {
        ErrorCode code =
                switch (type) {
                    case TOPIC -> ErrorCode.TOPIC_AUTHORIZATION_FAILED;
                    case GROUP -> ErrorCode.GROUP_AUTHORIZATION_FAILED;
                    case TRANSACTIONAL_ID -> ErrorCode.TRANSACTIONAL_ID_AUTHORIZATION_FAILED;
                    default -> ErrorCode.CLUSTER_AUTHORIZATION_FAILED;
                };
        return new ApiError(code, lacks(operation, type));
    }
}
