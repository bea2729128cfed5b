package io.rookery.api.route;

import io.rookery.protocol.acl.AclOperation;
import io.rookery.protocol.acl.ResourceType;
import java.util.function.Predicate;

/** What one principal may do from one address. The answers never change: other ACLs make another object. */
public interface Rights {
    /** The topics on which an operation is allowed. Two are equal for as long as the rights are the same. */
    record OnTopics(Rights rights, AclOperation operation) implements Predicate<String> {
        @Override
        public boolean test(String topic) {
            return rights.holds(operation, ResourceType.TOPIC, topic);
        }
    }

    boolean holds(AclOperation operation, ResourceType type, String name);

    /** The same, for what a request asks for, whose denial an authorizer may log. */
    default boolean allows(AclOperation operation, ResourceType type, String name) {
        return holds(operation, type, name);
    }

    /** The allowed operations, as {@link AclOperation#bits}. */
    int operationsOn(ResourceType type, String name);

    /** Whether the operation is allowed on at least one resource of the type. */
    boolean holdsOnAny(AclOperation operation, ResourceType type);

    default Predicate<String> onTopics(AclOperation operation) {
        return new OnTopics(this, operation);
    }
}
