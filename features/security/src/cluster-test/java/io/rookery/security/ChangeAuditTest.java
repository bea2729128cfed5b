package io.rookery.security;

import static org.assertj.core.api.Assertions.assertThat;

import io.rookery.network.NoFlowControl;
import io.rookery.security.audit.AuditLog;
import io.rookery.network.FlowControl;
import io.rookery.network.Peer;
import io.rookery.network.RequestContext;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.Principal;
import io.rookery.protocol.Request;
import io.rookery.protocol.RequestHeader;
import io.rookery.protocol.Response;
import io.rookery.protocol.acl.AclOperation;
import io.rookery.protocol.acl.ResourceType;
import io.rookery.protocol.message.AlterReplicaLogDirsRequest;
import io.rookery.protocol.message.AlterReplicaLogDirsResponse;
import io.rookery.protocol.message.Api;
import io.rookery.protocol.message.CreateAclsRequest;
import io.rookery.protocol.message.CreateAclsResponse;
import io.rookery.protocol.message.IncrementalAlterConfigsRequest;
import io.rookery.protocol.message.IncrementalAlterConfigsResponse;
import io.rookery.runtime.Simulation;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class ChangeAuditTest {
    private final Simulation simulation = new Simulation(1);
    private final List<String> lines = new ArrayList<>();
    private final AuditLog log = new AuditLog(simulation.newScheduler(), lines::add);

    @Test
    void aDenialNamesTheRightAndNoNameCanForgeALine() {
        log.denied(call(Api.PRODUCE, "eve'\nchange"), AclOperation.WRITE, ResourceType.TOPIC, "a\r\nb");
        simulation.runReady();

        assertThat(lines)
                .containsExactly("denied principal='User:eve<U+0027><U+000A>change' host=10.0.0.7 listener=CLIENTS"
                        + " request=PRODUCE operation=WRITE resource=TOPIC name='a<U+000D><U+000A>b'");
    }

    @Test
    void aSettingIsNamedWithoutItsValueAndATrialIsNoChange() {
        var resource = new IncrementalAlterConfigsRequest.Resource(
                (byte) 4,
                "1",
                List.of(new IncrementalAlterConfigsRequest.Config("ssl.key.password", (byte) 0, "hunter2")));
        var response = new IncrementalAlterConfigsResponse(
                0, List.of(new IncrementalAlterConfigsResponse.Result(ErrorCode.NONE, null, (byte) 4, "1")));
        record(new IncrementalAlterConfigsRequest(List.of(resource), true), response);
        record(new IncrementalAlterConfigsRequest(List.of(resource), false), response);

        assertThat(lines)
                .containsExactly("change principal='User:ann' host=10.0.0.7 listener=CLIENTS"
                        + " request=INCREMENTAL_ALTER_CONFIGS broker='1' key='ssl.key.password' outcome=OK");
    }

    @Test
    void anAclIsSpeltOutWithItsOutcome() {
        var creation = new CreateAclsRequest.Creation((byte) 2, "pay", (byte) 4, "User:bob", "*", (byte) 99, (byte) 3);
        record(
                new CreateAclsRequest(List.of(creation)),
                new CreateAclsResponse(0, List.of(new CreateAclsResponse.Result(ErrorCode.INVALID_REQUEST, null))));

        assertThat(lines.get(0))
                .endsWith("permission='ALLOW' to='User:bob' from='*' operation='99' resource='TOPIC' pattern='PREFIXED'"
                        + " name='pay' outcome=INVALID_REQUEST");
    }

    @Test
    void strayLogsAreNamedWithWhatWasDoneToThem() {
        var stray = AlterReplicaLogDirsRequest.StrayLog.builder().path("/data/x");
        var done = new AlterReplicaLogDirsResponse.StrayLog("/data/x", ErrorCode.NONE, null);

        record(
                new AlterReplicaLogDirsRequest(
                        List.of(),
                        List.of(
                                stray.restoreTopic("orders").build(),
                                stray.delete(true).build())),
                new AlterReplicaLogDirsResponse(0, List.of(), List.of(done, done)));

        assertThat(lines.get(0)).endsWith("restore-stray='/data/x' topic='orders' outcome=OK");
        assertThat(lines.get(1)).endsWith("delete-stray='/data/x' outcome=OK");
    }

    private <R extends Response> void record(Request<R> request, R response) {
        new ChangeAudit(log).record(call(request.api(), "ann"), request, response);
        simulation.runReady();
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
