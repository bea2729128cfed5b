package io.rookery.security.acl;

import static io.rookery.protocol.acl.AclOperation.ALL;
import static io.rookery.protocol.acl.AclOperation.DESCRIBE;
import static io.rookery.protocol.acl.AclOperation.READ;
import static io.rookery.protocol.acl.AclOperation.WRITE;
import static io.rookery.protocol.acl.Permission.ALLOW;
import static io.rookery.protocol.acl.Permission.DENY;
import static io.rookery.protocol.acl.ResourcePattern.literal;
import static io.rookery.protocol.acl.ResourcePattern.prefixed;
import static io.rookery.protocol.acl.ResourceType.GROUP;
import static io.rookery.protocol.acl.ResourceType.TOPIC;
import static org.assertj.core.api.Assertions.assertThat;

import io.rookery.protocol.Principal;
import io.rookery.protocol.acl.AclEntry;
import io.rookery.protocol.acl.AclOperation;
import io.rookery.protocol.acl.PatternType;
import io.rookery.protocol.acl.Permission;
import io.rookery.protocol.acl.ResourcePattern;
import java.util.HashSet;
import java.util.NavigableMap;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;

class AclRightsTest {
    private final NavigableMap<ResourcePattern, Set<AclEntry>> acls = new TreeMap<>();
    private boolean openWithoutAcls;

    @Test
    void allowingImpliesDescribingButDenyingDoesNot() {
        add(literal(TOPIC, "orders"), "User:bob", ALLOW, WRITE);
        add(literal(TOPIC, "*"), "User:*", DENY, WRITE);

        assertThat(of("bob").operationsOn(TOPIC, "orders")).isEqualTo(DESCRIBE.bits());
        assertThat(of("bob").operationsOn(GROUP, "orders")).isZero();
        assertThat(of("eve").operationsOn(TOPIC, "orders")).isZero();
    }

    @Test
    void noDenialBindsASuperUser() {
        add(literal(TOPIC, "*"), "User:*", DENY, ALL);

        assertThat(of("root").holds(READ, TOPIC, "orders")).isTrue();
    }

    @Test
    void anybodysAclClosesAResourceThatWasOpen() {
        openWithoutAcls = true;
        add(prefixed(TOPIC, "ord"), "User:bob", ALLOW, READ);

        assertThat(of("eve").holds(READ, TOPIC, "orders")).isFalse();
        assertThat(of("eve").holds(READ, TOPIC, "other")).isTrue();
    }

    @Test
    void aRightOnSomeTopicCountsUnlessADenialCoversAllOfIt() {
        add(prefixed(TOPIC, "team-a"), "User:*", ALLOW, WRITE);
        add(literal(TOPIC, "team-a"), "User:bob", DENY, ALL);
        add(prefixed(TOPIC, "team"), "User:eve", DENY, WRITE);

        assertThat(of("bob").holdsOnAny(WRITE, TOPIC)).isTrue();
        assertThat(of("eve").holdsOnAny(WRITE, TOPIC)).isFalse();
    }

    @Test
    void theIndexFindsWhatAScanFinds() {
        var random = new Random(1);
        Supplier<String> names = () -> Integer.toString(random.nextInt(1 << random.nextInt(1, 9)), 3);
        for (int count = 0; count < 150; count++) {
            var pattern = new ResourcePattern(
                    random.nextBoolean() ? TOPIC : GROUP, PatternType.values()[random.nextInt(2)], names.get());
            add(pattern, "User:" + count, ALLOW, READ);
            String name = names.get();

            assertThat(new AclIndex(acls).covering(GROUP, name))
                    .containsExactlyInAnyOrderElementsOf(acls.keySet().stream()
                            .filter(known -> known.type() == GROUP && known.covers(name))
                            .flatMap(known -> acls.get(known).stream())
                            .toList());
        }
    }

    private void add(ResourcePattern pattern, String principal, Permission permission, AclOperation operation) {
        acls.computeIfAbsent(pattern, absent -> new HashSet<>())
                .add(new AclEntry(principal, "*", operation, permission));
    }

    private AclRights of(String user) {
        var policy = new AclAuthorizer.Policy(Set.of("User:root"), openWithoutAcls);
        return new AclRights(new AclIndex(acls), policy, Principal.user(user), "10.0.0.7");
    }
}
