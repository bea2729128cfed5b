package io.rookery.cli.acl;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.Resource;
import org.apache.kafka.common.resource.ResourcePattern;
import org.apache.kafka.common.resource.ResourceType;
import picocli.CommandLine.Option;

/** The options that say what ACLs are about. */
final class AclResourceOptions {
    @Option(names = "--topic", paramLabel = "NAME", description = "A topic, or '*' for all. May be repeated.")
    List<String> topics = new ArrayList<>();

    @Option(names = "--group", paramLabel = "ID", description = "A group, or '*' for all. May be repeated.")
    List<String> groups = new ArrayList<>();

    @Option(
            names = "--transactional-id",
            paramLabel = "ID",
            description = "A transactional id, or '*' for all. May be repeated.")
    List<String> transactionalIds = new ArrayList<>();

    @Option(names = "--cluster", description = "The cluster itself.")
    boolean cluster;

    @Option(names = "--prefix", description = "Take each name as the beginning of names.")
    boolean prefix;

    List<ResourcePattern> patterns() {
        return Stream.of(
                        named(ResourceType.TOPIC, topics),
                        named(ResourceType.GROUP, groups),
                        named(ResourceType.TRANSACTIONAL_ID, transactionalIds),
                        Stream.of(new ResourcePattern(ResourceType.CLUSTER, Resource.CLUSTER_NAME, PatternType.LITERAL))
                                .filter(whole -> cluster))
                .flatMap(patterns -> patterns)
                .distinct()
                .toList();
    }

    private Stream<ResourcePattern> named(ResourceType type, List<String> names) {
        return names.stream()
                .map(name -> new ResourcePattern(type, name, prefix ? PatternType.PREFIXED : PatternType.LITERAL));
    }
}
