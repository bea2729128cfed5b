package io.rookery.api.route;

import io.rookery.network.RequestContext;
import io.rookery.protocol.acl.AclOperation;
import io.rookery.protocol.acl.ResourceType;

/** Hears of denials and of changes. Any thread may call it, and none waits. */
public interface Auditor {
    void denied(RequestContext request, AclOperation operation, ResourceType type, String name);

    void changed(RequestContext request, AuditEntry entry);
}
