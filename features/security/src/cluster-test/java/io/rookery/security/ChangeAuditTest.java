package io.rookery.security;

import static org.assertj.core.api.Assertions.assertThat;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.read.ListAppender;
import io.rookery.protocol.message.AlterReplicaLogDirsRequest;
import io.rookery.protocol.message.AlterShareGroupOffsetsRequest;
import io.rookery.protocol.message.CreateAclsRequest;
import io.rookery.protocol.message.DeleteShareGroupOffsetsRequest;
import io.rookery.protocol.message.FindCoordinatorRequest;
import io.rookery.protocol.message.IncrementalAlterConfigsRequest;
import io.rookery.simulator.ConfigClient;
import io.rookery.simulator.GuardedCluster;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.slf4j.LoggerFactory;

/** What the routes put into the audit log. */
class ChangeAuditTest {
    private final Logger logger = (Logger) LoggerFactory.getLogger("io.rookery.audit");
    private final ListAppender<ILoggingEvent> appender = new ListAppender<>();
    private final GuardedCluster guarded = new GuardedCluster().start(1);

    @BeforeEach
    void listen() {
        appender.start();
        logger.setLevel(Level.INFO);
        logger.addAppender(appender);
    }

    @AfterEach
    void stopListening() {
        logger.detachAppender(appender);
        logger.setLevel(null);
    }

    @Test
    void aSettingIsNamedWithoutItsValueAndATrialIsNoChange() {
        var resource = new IncrementalAlterConfigsRequest.Resource(
                (byte) 4,
                "1",
                List.of(new IncrementalAlterConfigsRequest.Config("log.retention.ms", (byte) 0, "4711000")));

        guarded.operator.call(1, new IncrementalAlterConfigsRequest(List.of(resource), true));
        guarded.operator.call(1, new IncrementalAlterConfigsRequest(List.of(resource), false));

        assertThat(lines())
                .containsExactly("change principal='User:ANONYMOUS' host=client-1 listener=PLAINTEXT"
                        + " request=INCREMENTAL_ALTER_CONFIGS broker='1' key='log.retention.ms' outcome=OK");
    }

    @Test
    void aRouteIsNamedWithItsTargetHoweverItIsAdded() {
        var configs = new ConfigClient(guarded.cluster, guarded.operator);

        guarded.operator.create("orders", List.of(1), "rookery.route.a.to=first", "retention.ms=4711000");
        configs.alter(1, "edit topic orders set:rookery.route.b.to=second");
        configs.alter(1, "replace topic orders rookery.route.a.to=third rookery.route.b.to=second");

        assertThat(lines())
                .filteredOn(line -> line.contains("key="))
                .map(line -> line.substring(line.indexOf("request=")))
                .containsExactly(
                        "request=CREATE_TOPICS topic='orders' key='rookery.route.a.to' value='first' outcome=OK",
                        "request=INCREMENTAL_ALTER_CONFIGS topic='orders' key='rookery.route.b.to' value='second' outcome=OK",
                        "request=ALTER_CONFIGS topic='orders' key='rookery.route.a.to' value='third' outcome=OK",
                        "request=ALTER_CONFIGS topic='orders' key='rookery.route.b.to' value='second' outcome=OK");
    }

    @Test
    void aGroupsSettingIsNamedWithItsGroup() {
        new ConfigClient(guarded.cluster, guarded.operator)
                .alter(1, "edit group billing set:consumer.session.timeout.ms=50000");

        assertThat(lines())
                .singleElement()
                .asString()
                .endsWith("group='billing' key='consumer.session.timeout.ms' outcome=OK");
    }

    @Test
    void aShareGroupsResetAndDeletedOffsetsAreNamedWithTheirOutcomes() {
        guarded.operator.create("jobs", List.of(1));
        guarded.operator.call(1, FindCoordinatorRequest.builder().key("workers").build(), 0);
        guarded.cluster.simulation.runFor(1000);
        var starts = List.of(
                new AlterShareGroupOffsetsRequest.Partition(0, 0), new AlterShareGroupOffsetsRequest.Partition(7, 5));

        guarded.operator.call(
                1,
                new AlterShareGroupOffsetsRequest(
                        "workers", List.of(new AlterShareGroupOffsetsRequest.Topic("jobs", starts))));
        for (String group : List.of("workers", "nobody")) {
            guarded.operator.call(
                    1,
                    new DeleteShareGroupOffsetsRequest(
                            group, List.of(new DeleteShareGroupOffsetsRequest.Topic("jobs"))));
        }

        assertThat(lines())
                .filteredOn(line -> line.contains("_SHARE_"))
                .map(line -> line.substring(line.indexOf("request=")))
                .containsExactly(
                        "request=ALTER_SHARE_GROUP_OFFSETS group='workers' topic='jobs' partition='0' offset='0' outcome=OK",
                        "request=ALTER_SHARE_GROUP_OFFSETS group='workers' topic='jobs' partition='7' offset='5' outcome=UNKNOWN_TOPIC_OR_PARTITION",
                        "request=DELETE_SHARE_GROUP_OFFSETS group='workers' topic='jobs' outcome=OK",
                        "request=DELETE_SHARE_GROUP_OFFSETS group='nobody' topic='jobs' outcome=GROUP_ID_NOT_FOUND");
    }

    @Test
    void anAclIsSpeltOutWithItsOutcome() {
        var creation = new CreateAclsRequest.Creation((byte) 2, "pay", (byte) 4, "User:bob", "*", (byte) 99, (byte) 3);

        guarded.operator.call(1, new CreateAclsRequest(List.of(creation)));

        assertThat(lines().get(0))
                .endsWith("permission='ALLOW' to='User:bob' from='*' operation='99' resource='TOPIC' pattern='PREFIXED'"
                        + " name='pay' outcome=INVALID_REQUEST");
    }

    @Test
    void strayLogsAreNamedWithWhatWasDoneToThem() {
        var stray = AlterReplicaLogDirsRequest.StrayLog.builder().path("/data/x");

        var answers = guarded.operator
                .call(
                        1,
                        new AlterReplicaLogDirsRequest(
                                List.of(),
                                List.of(
                                        stray.restoreTopic("orders").build(),
                                        stray.delete(true).build())))
                .strayLogs();

        assertThat(lines().get(0))
                .endsWith("restore-stray='/data/x' topic='orders' outcome="
                        + answers.get(0).errorCode());
        assertThat(lines().get(1))
                .endsWith("delete-stray='/data/x' outcome=" + answers.get(1).errorCode());
    }

    private List<String> lines() {
        guarded.cluster.simulation.runReady();
        return appender.list.stream().map(ILoggingEvent::getFormattedMessage).toList();
    }
}
