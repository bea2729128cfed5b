package io.rookery.simulator;

import static org.assertj.core.api.Assertions.assertThat;

import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.acl.AclOperation;
import io.rookery.protocol.acl.Coded;
import io.rookery.protocol.acl.PatternType;
import io.rookery.protocol.acl.Permission;
import io.rookery.protocol.acl.ResourceType;
import io.rookery.protocol.message.CreateAclsRequest;
import io.rookery.protocol.message.DeleteAclsRequest;
import io.rookery.registry.BatchWriter;
import io.rookery.registry.MemoryRegistry;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A simulated cluster with an authorizer. Nobody logs in, so ACLs tell brokers, the operator and the guest apart by host. */
public final class GuardedCluster {
    public static final String GUEST = "client-2";

    public final SimulatedCluster cluster = new SimulatedCluster(9)
            .with("authorizer.class.name", "kafka.security.authorizer.AclAuthorizer")
            .with("offsets.topic.num.partitions", 1)
            .with("offsets.topic.replication.factor", 1)
            .with("default.replication.factor", 1)
            .with("min.insync.replicas", 1);
    public final SimulatedClient operator = cluster.newClient();
    public final SimulatedClient guest = cluster.newClient();

    public GuardedCluster() {
        store("/kafka-acl/Cluster/kafka-cluster", allowAllFrom("broker-1", "broker-2", "client-1"));
        store("/kafka-acl/Topic/*", allowAllFrom("client-1"));
        store("/kafka-acl/Group/*", allowAllFrom("client-1"));
    }

    public GuardedCluster start(int... brokers) {
        cluster.start(brokers);
        return this;
    }

    /** As Kafka spells it. */
    public static String allowAllFrom(String... hosts) {
        return Stream.of(hosts)
                .map(host ->
                        "{\"principal\":\"User:ANONYMOUS\",\"permissionType\":\"Allow\",\"operation\":\"All\",\"host\":\""
                                + host + "\"}")
                .collect(Collectors.joining(",", "{\"version\":1,\"acls\":[", "]}"));
    }

    /** Creates a znode behind the brokers' backs. */
    public void store(String path, String text) {
        MemoryRegistry registry = cluster.zooKeeper.connect(cluster.simulation.newScheduler());
        List<String> parents = IntStream.range(1, path.length())
                .filter(at -> path.charAt(at) == '/')
                .mapToObj(at -> path.substring(0, at))
                .toList();
        cluster.simulation.resultOf(BatchWriter.unfenced(registry)
                .createMissing(parents, "")
                .thenCompose(made -> BatchWriter.unfenced(registry).createMissing(List.of(path), text)));
        registry.close();
        cluster.simulation.runFor(100);
    }

    /** Reads "ALLOW READ TOPIC orders", for the guest. A name that ends in ... is a prefix. */
    public static CreateAclsRequest.Creation acl(String line) {
        String[] words = line.split(" ", 4);
        return new CreateAclsRequest.Creation(
                ResourceType.valueOf(words[2]).code(),
                words[3].replaceFirst("\\.\\.\\.$", ""),
                (words[3].endsWith("...") ? PatternType.PREFIXED : PatternType.LITERAL).code(),
                "User:ANONYMOUS",
                GUEST,
                AclOperation.valueOf(words[1]).code(),
                Permission.valueOf(words[0]).code());
    }

    public void add(String... lines) {
        var created = operator.call(
                1,
                new CreateAclsRequest(Stream.of(lines).map(GuardedCluster::acl).toList()));
        assertThat(created.results()).allMatch(result -> result.errorCode() == ErrorCode.NONE);
        cluster.simulation.runFor(100);
    }

    public void remove(String line) {
        var acl = acl(line);
        var filter = new DeleteAclsRequest.Filter(
                acl.resourceType(),
                acl.resourceName(),
                acl.resourcePatternType(),
                null,
                GUEST,
                acl.operation(),
                Coded.ANY);
        assertThat(operator.call(1, new DeleteAclsRequest(List.of(filter)))
                        .filterResults()
                        .get(0)
                        .matchingAcls())
                .hasSize(1);
        cluster.simulation.runFor(100);
    }
}
