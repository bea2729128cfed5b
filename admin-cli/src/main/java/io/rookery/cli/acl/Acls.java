package io.rookery.cli.acl;

import io.rookery.cli.client.AdminConnection;
import io.rookery.cli.console.Table;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclBindingFilter;

/** Reads ACLs from a cluster, and lays them out. */
final class Acls {
    private Acls() {}

    static List<AclBinding> find(AdminConnection connection, List<AclBindingFilter> filters) {
        return filters.stream()
                .flatMap(filter ->
                        connection.await(connection.admin().describeAcls(filter).values(), "list the ACLs").stream())
                .distinct()
                .toList();
    }

    static Table table(Collection<AclBinding> acls) {
        var table = new Table("RESOURCE", "NAME", "PATTERN", "PRINCIPAL", "HOST", "OPERATION", "PERMISSION");
        acls.stream()
                .map(acl -> new String[] {
                    AclSpellings.word(acl.pattern().resourceType()),
                    acl.pattern().name(),
                    AclSpellings.word(acl.pattern().patternType()),
                    acl.entry().principal(),
                    acl.entry().host(),
                    AclSpellings.word(acl.entry().operation()),
                    AclSpellings.word(acl.entry().permissionType())
                })
                .sorted(Arrays::compare)
                .forEach(row -> table.add((Object[]) row));
        return table;
    }
}
