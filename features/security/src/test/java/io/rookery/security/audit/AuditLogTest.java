package io.rookery.security.audit;

import static org.assertj.core.api.Assertions.assertThat;

import io.rookery.network.NoFlowControl;
import io.rookery.network.Peer;
import io.rookery.network.RequestContext;
import io.rookery.protocol.Principal;
import io.rookery.protocol.acl.AclOperation;
import io.rookery.protocol.acl.ResourceType;
import io.rookery.protocol.message.Api;
import io.rookery.protocol.message.RequestHeader;
import io.rookery.runtime.Simulation;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class AuditLogTest {
    private final Simulation simulation = new Simulation(1);
    private final List<String> lines = new ArrayList<>();
    private final AuditLog audit = new AuditLog(simulation.newScheduler(), lines::add);

    private static Peer from(String host) {
        return new Peer("CLIENTS", host, Runnable::run);
    }

    @Test
    void aNameCanForgeNeitherALineNorAField() {
        audit.loginFailed(from("10.0.0.7"), "PLAIN", "eve' host=1.1.1.1\ndenied", "wrong password");
        assertThat(lines).as("written on the caller's thread").isEmpty();
        simulation.runReady();

        assertThat(lines)
                .containsExactly("login-failed user='eve<U+0027> host=1.1.1.1<U+000A>denied' host=10.0.0.7"
                        + " listener=CLIENTS mechanism='PLAIN' reason='wrong password'");
    }

    @Test
    void aFloodFromOneHostIsCountedAndHidesNoOther() {
        for (int count = 0; count < 5000; count++) {
            audit.loginFailed(from("10.0.0.7"), "PLAIN", "eve", "wrong password");
        }
        audit.loginFailed(from("10.0.0.8"), "PLAIN", "bob", "wrong password");
        simulation.runFor(61_000);
        audit.loginFailed(from("10.0.0.7"), "PLAIN", "later", "wrong password");
        simulation.runReady();

        assertThat(lines).hasSize(103);
        assertThat(lines.get(100)).contains("user='bob'");
        assertThat(lines.get(101)).isEqualTo("omitted event=login-failed count=4900");
        assertThat(lines.get(102)).contains("user='later'");
    }

    @Test
    void aFloodFromManyHostsIsBoundedToo() {
        for (int count = 0; count < 5000; count++) {
            audit.loginFailed(from("host-" + count), "PLAIN", "eve", "wrong password");
        }
        simulation.runFor(61_000);

        assertThat(lines).hasSize(1001).endsWith("omitted event=login-failed count=4000");
    }

    @Test
    void aDenialNamesTheRightAndNoNameCanForgeALine() {
        audit.denied(call(Api.PRODUCE, "eve'\nchange"), AclOperation.WRITE, ResourceType.TOPIC, "a\r\nb");
        simulation.runReady();

        assertThat(lines)
                .containsExactly("denied principal='User:eve<U+0027><U+000A>change' host=10.0.0.7 listener=CLIENTS"
                        + " request=PRODUCE operation=WRITE resource=TOPIC name='a<U+000D><U+000A>b'");
    }

    private static RequestContext call(Api api, String user) {
        return new RequestContext(
                new Peer("CLIENTS", "10.0.0.7", Runnable::run),
                Principal.user(user),
                new RequestHeader(api, 1, 0, "app"),
                0,
                0,
                0,
                new NoFlowControl());
    }
}
