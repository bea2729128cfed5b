package io.rookery.plugins.session;

import io.rookery.protocol.acl.AclOperation;
import io.rookery.protocol.acl.ResourceType;
import org.jspecify.annotations.Nullable;

/** Whether an operation is allowed on the resource of this name or, without a name, on any of the type. */
public record Question(
        AclOperation operation, ResourceType type, @Nullable String name) {}
