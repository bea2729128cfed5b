package io.rookery.cli.acl;

import static org.apache.kafka.common.acl.AclOperation.ALL;
import static org.apache.kafka.common.acl.AclOperation.ALTER;
import static org.apache.kafka.common.acl.AclOperation.ALTER_CONFIGS;
import static org.apache.kafka.common.acl.AclOperation.CLUSTER_ACTION;
import static org.apache.kafka.common.acl.AclOperation.CREATE;
import static org.apache.kafka.common.acl.AclOperation.DELETE;
import static org.apache.kafka.common.acl.AclOperation.DESCRIBE;
import static org.apache.kafka.common.acl.AclOperation.DESCRIBE_CONFIGS;
import static org.apache.kafka.common.acl.AclOperation.IDEMPOTENT_WRITE;
import static org.apache.kafka.common.acl.AclOperation.READ;
import static org.apache.kafka.common.acl.AclOperation.WRITE;

import io.rookery.cli.client.AdminConnection;
import io.rookery.cli.client.ClusterOptions;
import io.rookery.cli.console.Console;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.apache.kafka.common.acl.AccessControlEntry;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.acl.AclPermissionType;
import org.apache.kafka.common.resource.ResourcePattern;
import org.apache.kafka.common.resource.ResourceType;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** What {@code allow} and {@code deny} share. */
final class AclAddition {
    @Mixin
    AclResourceOptions resources;

    @Parameters(
            index = "0",
            paramLabel = "PRINCIPAL",
            converter = AclSpellings.Principal.class,
            description = "A user's name, User:NAME, or '*' for everybody.")
    String principal;

    @Parameters(
            index = "1..*",
            arity = "1..*",
            paramLabel = "OPERATION",
            converter = AclSpellings.Operation.class,
            description =
                    "read, write, create, delete, alter, describe, describe-configs, alter-configs, cluster-action, idempotent-write or all. Each resource gets those that it has.")
    List<AclOperation> operations = new ArrayList<>();

    @Option(
            names = "--host",
            paramLabel = "ADDRESS",
            converter = AclSpellings.Host.class,
            description = "Only from this IP address. Default: from any")
    String host = "*";

    void apply(AclPermissionType permission, ClusterOptions cluster, Console console) {
        List<ResourcePattern> patterns = resources.patterns();
        check(patterns, console);
        List<AclBinding> acls = patterns.stream()
                .flatMap(pattern -> operations.stream()
                        .distinct()
                        .filter(operationsOf(pattern.resourceType())::contains)
                        .map(operation -> new AclBinding(
                                pattern, new AccessControlEntry(principal, host, operation, permission))))
                .toList();
        try (AdminConnection connection = cluster.connect()) {
            connection.await(connection.admin().createAcls(acls).all(), "add the ACLs");
        }
        console.show(Acls.table(acls));
    }

    private void check(List<ResourcePattern> patterns, Console console) {
        if (patterns.isEmpty()) {
            throw console.wrongUse("Name what it is about, with --topic, --group, --transactional-id or --cluster");
        }
        for (ResourcePattern pattern : patterns) {
            List<AclOperation> possible = operationsOf(pattern.resourceType());
            if (Collections.disjoint(possible, operations)) {
                throw console.wrongUse("A %s has only the operations %s"
                        .formatted(
                                AclSpellings.word(pattern.resourceType()),
                                possible.stream().map(AclSpellings::word).toList()));
            }
            if (pattern.name().endsWith("*")
                    && (resources.prefix || pattern.name().length() > 1)) {
                throw console.wrongUse(
                        "The * in '%s' would match only itself. Give '*' alone, or the name's beginning with --prefix"
                                .formatted(pattern.name()));
            }
        }
        for (AclOperation operation : operations) {
            if (patterns.stream()
                    .noneMatch(pattern -> operationsOf(pattern.resourceType()).contains(operation))) {
                throw console.wrongUse("None of these resources has the operation " + AclSpellings.word(operation));
            }
        }
    }

    private static List<AclOperation> operationsOf(ResourceType type) {
        return switch (type) {
            case TOPIC -> List.of(READ, WRITE, CREATE, DELETE, ALTER, DESCRIBE, DESCRIBE_CONFIGS, ALTER_CONFIGS, ALL);
            case GROUP -> List.of(READ, DELETE, DESCRIBE, ALL);
            case TRANSACTIONAL_ID -> List.of(WRITE, DESCRIBE, ALL);
            default ->
                List.of(
                        CREATE,
                        ALTER,
                        DESCRIBE,
                        CLUSTER_ACTION,
                        DESCRIBE_CONFIGS,
                        ALTER_CONFIGS,
                        IDEMPOTENT_WRITE,
                        ALL);
        };
    }
}
