package io.rookery.security.acl;

import static java.util.Objects.requireNonNull;

import io.rookery.api.metadata.InternalTopics;
import io.rookery.api.route.Rights;
import io.rookery.protocol.Principal;
import io.rookery.protocol.acl.AclEntry;
import io.rookery.protocol.acl.AclOperation;
import io.rookery.protocol.acl.PatternType;
import io.rookery.protocol.acl.Permission;
import io.rookery.protocol.acl.ResourcePattern;
import io.rookery.protocol.acl.ResourceType;
import java.util.Collection;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** One connection's rights under one index. It remembers its decisions, and any thread may ask it. */
final class AclRights implements Rights {
    // A client chooses the names, so what is remembered must be bounded.
    private static final int MAX_REMEMBERED = 2048;
    private static final int LONGEST_REMEMBERED_NAME = 255;

    private final AclIndex index;
    private final Principal principal;
    private final String principalName;
    private final String host;
    private final boolean superUser;
    private final boolean openWithoutAcls;
    private final Map<ResourceType, Map<String, Integer>> remembered = new EnumMap<>(ResourceType.class);

    AclRights(AclIndex index, AclAuthorizer.Policy policy, Principal principal, String host) {
        this.index = index;
        this.principal = principal;
        this.principalName = principal.toString();
        this.host = host;
        this.superUser = policy.superUsers().contains(principalName);
        this.openWithoutAcls = policy.openWithoutAcls();
        for (ResourceType type : ResourceType.values()) {
            remembered.put(type, new ConcurrentHashMap<>());
        }
    }

    boolean areFor(AclIndex current, Principal caller) {
        return index == current && principal.equals(caller);
    }

    @Override
    public boolean holds(AclOperation operation, ResourceType type, String name) {
        return (operationsOn(type, name) & operation.bits()) != 0;
    }

    /** The allowed operations, as {@link AclOperation#bits}. */
    @Override
    public int operationsOn(ResourceType type, String name) {
        if (superUser) {
            return AclOperation.ALL.bits();
        }
        Map<String, Integer> decisions = requireNonNull(remembered.get(type));
        Integer known = decisions.get(name);
        if (known != null) {
            return known;
        }
        int operations = decide(index.covering(type, name));
        if (type == ResourceType.TOPIC && name.equals(InternalTopics.TRACE)) {
            // It tells of every topic and group, so a wildcard must not open it. Writing could forge the evidence.
            operations &= ~(AclOperation.READ.bits() | AclOperation.WRITE.bits());
        }
        if (name.length() <= LONGEST_REMEMBERED_NAME) {
            if (decisions.size() >= MAX_REMEMBERED) {
                decisions.clear();
            }
            decisions.put(name, operations);
        }
        return operations;
    }

    /** Whether some resource of the type, existing or not, could be used so. */
    @Override
    public boolean holdsOnAny(AclOperation operation, ResourceType type) {
        if (superUser) {
            return true;
        }
        Set<AclEntry> ofWildcard =
                index.all().getOrDefault(ResourcePattern.literal(type, ResourcePattern.WILDCARD), Set.of());
        if (says(Permission.DENY, operation, ofWildcard)) {
            return false;
        }
        return openWithoutAcls
                || index.all().entrySet().stream()
                        .filter(acl -> acl.getKey().type() == type && says(Permission.ALLOW, operation, acl.getValue()))
                        .anyMatch(acl -> acl.getKey().isWildcard() || !isOverruled(operation, acl.getKey()));
    }

    private boolean isOverruled(AclOperation operation, ResourcePattern allowed) {
        return says(
                Permission.DENY,
                operation,
                allowed.kind() == PatternType.LITERAL
                        ? index.covering(allowed.type(), allowed.name())
                        : index.ofPrefixes(allowed.type(), allowed.name()));
    }

    private boolean says(Permission permission, AclOperation operation, Collection<AclEntry> entries) {
        return entries.stream()
                .anyMatch(entry -> entry.permission() == permission
                        && (entry.operation().bits() & operation.bits()) != 0
                        && entry.appliesTo(principalName, host));
    }

    private int decide(List<AclEntry> entries) {
        if (entries.isEmpty()) {
            return openWithoutAcls ? AclOperation.ALL.bits() : 0;
        }
        int allowed = 0;
        int denied = 0;
        for (AclEntry entry : entries) {
            if (!entry.appliesTo(principalName, host)) {
                continue;
            }
            if (entry.permission() == Permission.ALLOW) {
                allowed |= entry.operation().impliedBits();
            } else {
                denied |= entry.operation().bits();
            }
        }
        return allowed & ~denied;
    }
}
