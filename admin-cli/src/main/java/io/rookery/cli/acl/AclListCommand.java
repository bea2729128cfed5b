package io.rookery.cli.acl;

import io.rookery.cli.client.AdminConnection;
import io.rookery.cli.client.ClusterOptions;
import io.rookery.cli.console.Console;
import java.util.List;
import org.apache.kafka.common.acl.AccessControlEntryFilter;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclBindingFilter;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.ResourcePatternFilter;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
        name = "list",
        header = "List ACLs.",
        description =
                "With a principal or a resource, lists all that bear on it: wildcards and prefixes too. With --prefix, lists those of that very prefix.",
        footer = {"%nExample:", "  rookery acl list alice --topic orders"})
final class AclListCommand implements Runnable {
    @Mixin
    ClusterOptions cluster;

    @Mixin
    Console console;

    @Mixin
    AclResourceOptions resources;

    @Parameters(
            arity = "0..1",
            paramLabel = "PRINCIPAL",
            converter = AclSpellings.Principal.class,
            description = "A user's name, or User:NAME.")
    @Nullable
    String principal;

    @Override
    public void run() {
        List<AclBindingFilter> filters = resources.patterns().stream()
                .map(pattern -> resources.prefix
                        ? pattern.toFilter()
                        : new ResourcePatternFilter(pattern.resourceType(), pattern.name(), PatternType.MATCH))
                .map(pattern -> new AclBindingFilter(pattern, AccessControlEntryFilter.ANY))
                .toList();
        try (AdminConnection connection = cluster.connect()) {
            List<AclBinding> found = Acls.find(connection, filters.isEmpty() ? List.of(AclBindingFilter.ANY) : filters);
            console.show(
                    Acls.table(found.stream().filter(this::bearsOnPrincipal).toList()));
        }
    }

    private boolean bearsOnPrincipal(AclBinding acl) {
        return principal == null
                || acl.entry().principal().equals(principal)
                || acl.entry().principal().equals("User:*");
    }
}
