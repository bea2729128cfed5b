package io.rookery.security.audit;

import static java.util.Objects.requireNonNullElse;

import io.rookery.api.route.AuditEntry;
import io.rookery.protocol.acl.AclOperation;
import io.rookery.protocol.acl.Coded;
import io.rookery.protocol.acl.PatternType;
import io.rookery.protocol.acl.Permission;
import io.rookery.protocol.acl.ResourceType;
import io.rookery.protocol.message.AlterClientQuotasRequest;
import io.rookery.protocol.message.AlterClientQuotasResponse;
import io.rookery.protocol.message.AlterUserScramCredentialsRequest;
import io.rookery.protocol.message.AlterUserScramCredentialsResponse;
import io.rookery.protocol.message.CreateAclsRequest;
import io.rookery.protocol.message.CreateAclsResponse;
import io.rookery.protocol.message.DeleteAclsResponse;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Reads what was done to ACLs, quotas and passwords. The answers of the first two are in their requests' order. */
final class AccessChanges {
    private AccessChanges() {}

    static Stream<AuditEntry> createdAcls(CreateAclsRequest request, CreateAclsResponse response) {
        return IntStream.range(0, request.creations().size()).mapToObj(at -> {
            var asked = request.creations().get(at);
            return acl(new DeleteAclsResponse.Match(
                    response.results().get(at).errorCode(),
                    null,
                    asked.resourceType(),
                    asked.resourceName(),
                    asked.resourcePatternType(),
                    asked.principal(),
                    asked.host(),
                    asked.operation(),
                    asked.permissionType()));
        });
    }

    static Stream<AuditEntry> deletedAcls(DeleteAclsResponse response) {
        return response.filterResults().stream()
                .flatMap(result -> result.matchingAcls().stream())
                .map(AccessChanges::acl);
    }

    static Stream<AuditEntry> quotas(AlterClientQuotasRequest request, AlterClientQuotasResponse response) {
        return IntStream.range(0, request.validateOnly() ? 0 : request.entries().size())
                .boxed()
                .flatMap(at -> {
                    var entry = request.entries().get(at);
                    return entry.ops().stream()
                            .map(change -> AuditEntry.of(
                                    response.entries().get(at).errorCode(),
                                    "user",
                                    part(entry, "user"),
                                    "client-id",
                                    part(entry, "client-id"),
                                    "key",
                                    change.key(),
                                    "value",
                                    change.remove() ? "" : change.value()));
                });
    }

    static Stream<AuditEntry> passwords(
            AlterUserScramCredentialsRequest request, AlterUserScramCredentialsResponse response) {
        var set = AuditEntry.index(request.upsertions(), AlterUserScramCredentialsRequest.Upsertion::name);
        return response.results().stream()
                .map(result -> AuditEntry.of(
                        result.errorCode(),
                        "user",
                        result.user(),
                        "password",
                        set.containsKey(result.user()) ? "set" : "deleted"));
    }

    private static AuditEntry acl(DeleteAclsResponse.Match acl) {
        return AuditEntry.of(
                acl.errorCode(),
                "permission",
                word(Permission.values(), acl.permissionType()),
                "to",
                acl.principal(),
                "from",
                acl.host(),
                "operation",
                word(AclOperation.values(), acl.operation()),
                "resource",
                word(ResourceType.values(), acl.resourceType()),
                "pattern",
                word(PatternType.values(), acl.patternType()),
                "name",
                acl.resourceName());
    }

    private static String word(Coded[] constants, byte code) {
        return Coded.find(constants, code).map(Object::toString).orElse(String.valueOf(code));
    }

    private static String part(AlterClientQuotasRequest.Entry entry, String type) {
        return entry.entity().stream()
                .filter(part -> part.entityType().equals(type))
                .map(part -> requireNonNullElse(part.entityName(), "<default>"))
                .findFirst()
                .orElse("");
    }
}
