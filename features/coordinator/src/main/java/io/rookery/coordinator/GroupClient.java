package io.rookery.coordinator;

import io.rookery.api.route.Caller;
import io.rookery.api.route.Rights;
import io.rookery.api.trace.ClientIdentity;
import io.rookery.protocol.acl.AclOperation;
import java.util.function.Predicate;

/**
 * Who sent a request, and in which version.
 *
 * @param host as tools show it, such as {@code /10.0.0.7}
 * @param visibleTopics those that its pattern may match; equal for as long as its rights are the same
 */
public record GroupClient(
        String id, String host, int version, Predicate<String> visibleTopics, ClientIdentity identity) {
    public static final Predicate<String> ALL_TOPICS = topic -> true;

    public GroupClient(String id, String host, int version, Predicate<String> visibleTopics) {
        this(id, host, version, visibleTopics, ClientIdentity.NONE);
    }

    public static GroupClient of(Caller caller) {
        Rights rights = caller.rights();
        return new GroupClient(
                caller.clientId(),
                "/" + caller.host(),
                caller.version(),
                rights == null ? ALL_TOPICS : rights.onTopics(AclOperation.DESCRIBE),
                ClientIdentity.of(caller));
    }
}
