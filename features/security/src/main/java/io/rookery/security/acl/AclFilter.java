package io.rookery.security.acl;

import io.rookery.protocol.ApiError;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.acl.AclEntry;
import io.rookery.protocol.acl.AclOperation;
import io.rookery.protocol.acl.Coded;
import io.rookery.protocol.acl.PatternType;
import io.rookery.protocol.acl.Permission;
import io.rookery.protocol.acl.ResourcePattern;
import io.rookery.protocol.acl.ResourceType;
import io.rookery.protocol.message.DeleteAclsRequest;
import io.rookery.protocol.message.DescribeAclsRequest;
import io.rookery.registry.acls.AclStore;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Selects ACLs to describe or to delete. A null, or {@link Coded#ANY}, matches everything. */
record AclFilter(
        byte type,
        @Nullable String name,
        byte kind,
        @Nullable String principal,
        @Nullable String host,
        byte operation,
        byte permission) {
    /** As a kind of pattern: every pattern that covers the name. */
    private static final byte COVERING = 2;

    static AclFilter of(DescribeAclsRequest asked) {
        return new AclFilter(
                asked.resourceTypeFilter(),
                asked.resourceNameFilter(),
                asked.patternTypeFilter(),
                asked.principalFilter(),
                asked.hostFilter(),
                asked.operation(),
                asked.permissionType());
    }

    static AclFilter of(DeleteAclsRequest.Filter asked) {
        return new AclFilter(
                asked.resourceTypeFilter(),
                asked.resourceNameFilter(),
                asked.patternTypeFilter(),
                asked.principalFilter(),
                asked.hostFilter(),
                asked.operation(),
                asked.permissionType());
    }

    ApiError check() {
        return isKnown(ResourceType.values(), type)
                        && (kind == COVERING || isKnown(PatternType.values(), kind))
                        && isKnown(AclOperation.values(), operation)
                        && isKnown(Permission.values(), permission)
                ? ApiError.NONE
                : new ApiError(
                        ErrorCode.INVALID_REQUEST,
                        "The filter has an unknown resource type, pattern type, operation or permission.");
    }

    /** The patterns that it names outright, which may be stored before this broker has heard of them. */
    Stream<ResourcePattern> named() {
        String exact = name;
        return exact == null || !AclStore.canStore(exact)
                ? Stream.empty()
                : Coded.find(ResourceType.values(), type).stream()
                        .flatMap(known -> Stream.of(PatternType.values())
                                .map(anyKind -> new ResourcePattern(known, anyKind, exact)))
                        .filter(this::matches);
    }

    boolean matches(ResourcePattern pattern) {
        if (!accepts(type, pattern.type())) {
            return false;
        }
        return kind == COVERING
                ? name == null || pattern.covers(name)
                : accepts(kind, pattern.kind()) && accepts(name, pattern.name());
    }

    boolean matches(AclEntry entry) {
        return accepts(principal, entry.principal())
                && accepts(host, entry.host())
                && accepts(operation, entry.operation())
                && accepts(permission, entry.permission());
    }

    private static boolean isKnown(Coded[] constants, byte code) {
        return code == Coded.ANY || Coded.find(constants, code).isPresent();
    }

    private static boolean accepts(byte wanted, Coded actual) {
        return wanted == Coded.ANY || wanted == actual.code();
    }

    private static boolean accepts(@Nullable String wanted, String actual) {
        return wanted == null || wanted.equals(actual);
    }
}
