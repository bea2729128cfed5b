package io.rookery.benchmarks;

import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.kafka.common.acl.AccessControlEntry;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.acl.AclPermissionType;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.ResourcePattern;
import org.apache.kafka.common.resource.ResourceType;

/** Creates 10,000 ACLs, half of them prefixed, and one more that admits {@link SideBySide} to its topic. */
record ManyAclsWorkload() implements Workload {
    private static final int ACLS = 10_000;
    private static final int USERS = 5;

    @Override
    public Map<String, Double> run(ClusterUnderTest cluster) throws Exception {
        long began = System.nanoTime();
        List<AclBinding> acls = IntStream.range(0, ACLS)
                .mapToObj(number -> allow(
                        "user-" + number % USERS,
                        number < ACLS / 2 ? PatternType.LITERAL : PatternType.PREFIXED,
                        SideBySide.TOPIC + "-" + number / USERS))
                .toList();
        cluster.admin().createAcls(acls).all().get();
        cluster.admin()
                .createAcls(List.of(allow("ANONYMOUS", PatternType.LITERAL, SideBySide.TOPIC)))
                .all()
                .get();
        return Map.of("create_acls_s", Timing.secondsSince(began));
    }

    private static AclBinding allow(String user, PatternType pattern, String topic) {
        return new AclBinding(
                new ResourcePattern(ResourceType.TOPIC, topic, pattern),
                new AccessControlEntry("User:" + user, "*", AclOperation.ALL, AclPermissionType.ALLOW));
    }
}
