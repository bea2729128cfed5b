package io.rookery.cli.acl;

import io.rookery.cli.client.AdminConnection;
import io.rookery.cli.client.ClusterOptions;
import io.rookery.cli.console.CommandException;
import io.rookery.cli.console.Console;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.stream.Stream;
import org.apache.kafka.common.acl.AccessControlEntryFilter;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclBindingFilter;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.acl.AclPermissionType;
import org.apache.kafka.common.resource.ResourcePattern;
import org.apache.kafka.common.resource.ResourcePatternFilter;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "remove",
        header = "Remove a principal's ACLs, and list them.",
        description =
                "Removes those that allow, or with --denials those that deny. Without operations, resources or a host, it removes those with any.",
        footer = {"%nExample:", "  rookery acl remove alice read --topic orders", "  rookery acl remove bob --dry-run"})
final class AclRemoveCommand implements Runnable {
    @Mixin
    ClusterOptions cluster;

    @Mixin
    Console console;

    @Mixin
    AclResourceOptions resources;

    @Parameters(
            index = "0",
            paramLabel = "PRINCIPAL",
            converter = AclSpellings.Principal.class,
            description = "As the ACLs name it.")
    String principal;

    @Parameters(
            index = "1..*",
            paramLabel = "OPERATION",
            converter = AclSpellings.Operation.class,
            description = "Only the ACLs that name these.")
    List<AclOperation> operations = new ArrayList<>();

    @Option(
            names = "--host",
            paramLabel = "ADDRESS",
            converter = AclSpellings.StoredHost.class,
            description = "Only the ACLs that name this host.")
    @Nullable
    String host;

    @Option(names = "--denials", description = "Remove ACLs that deny, which may widen what the principal can do.")
    boolean denials;

    @Option(names = "--dry-run", description = "Only list them.")
    boolean dryRun;

    @Override
    public void run() {
        List<AclBindingFilter> filters = filters();
        try (AdminConnection connection = cluster.connect()) {
            Collection<AclBinding> removed = dryRun
                    ? Acls.find(connection, filters)
                    : connection.await(connection.admin().deleteAcls(filters).all(), "remove the ACLs");
            if (removed.isEmpty()) {
                throw new CommandException("No ACL that %s %s matches. 'rookery acl list' shows the ACLs."
                        .formatted(denials ? "denies" : "allows", principal));
            }
            console.show(Acls.table(removed));
        }
    }

    private List<AclBindingFilter> filters() {
        List<ResourcePatternFilter> patterns =
                resources.patterns().stream().map(ResourcePattern::toFilter).toList();
        if (patterns.isEmpty() && resources.prefix) {
            throw console.wrongUse("--prefix needs --topic, --group or --transactional-id");
        }
        AclPermissionType permission = denials ? AclPermissionType.DENY : AclPermissionType.ALLOW;
        return orAny(patterns, ResourcePatternFilter.ANY)
                .flatMap(pattern -> orAny(operations, AclOperation.ANY)
                        .map(operation -> new AclBindingFilter(
                                pattern, new AccessControlEntryFilter(principal, host, operation, permission))))
                .toList();
    }

    private static <T> Stream<T> orAny(List<T> named, T any) {
        return named.isEmpty() ? Stream.of(any) : named.stream().distinct();
    }
}
