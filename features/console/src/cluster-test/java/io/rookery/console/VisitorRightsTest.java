package io.rookery.console;

import static io.rookery.simulator.SimulatedClient.ALL;
import static org.assertj.core.api.Assertions.assertThat;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.read.ListAppender;
import com.fasterxml.jackson.databind.JsonNode;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.rookery.protocol.Bytes;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.Principal;
import io.rookery.protocol.Records;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.message.MetadataRequest;
import io.rookery.protocol.message.Request;
import io.rookery.protocol.message.RequestHeader;
import io.rookery.protocol.message.VisitorEnvelopeRequest;
import io.rookery.simulator.ConsoleClient;
import io.rookery.simulator.GuardedCluster;
import io.rookery.simulator.SimulatedCluster;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.slf4j.LoggerFactory;

/** The guest visits broker 1's console. The topics are on broker 2, and brokers have no right on any topic or group. */
class VisitorRightsTest {
    private static final String RECORD = """
            {'topic':'%s','partition':0,'key':{'format':'none','data':''},'value':{'format':'text','data':'v'},'headers':[]}""";
    private static final String SEEK = "{'group':'billing','moves':[{'topic':'orders','partition':0,'from':0,'to':1}]}";

    private final Logger logger = (Logger) LoggerFactory.getLogger("io.rookery.audit");
    private final ListAppender<ILoggingEvent> audit = new ListAppender<>();
    private final GuardedCluster guarded = new GuardedCluster();
    private final SimulatedCluster cluster =
            guarded.cluster.with(1, "rookery.http.console", "write").start(1, 2);
    private final ConsoleClient guest = new ConsoleClient(cluster, 1).as(Principal.ANONYMOUS, GuardedCluster.GUEST);

    @BeforeEach
    void fill() {
        for (String name : List.of("orders", "wages")) {
            TopicPartition id = guarded.operator.create(name, List.of(2));
            guarded.operator.produce(2, id, ALL, "in " + name);
            GroupCommits.commit(cluster, guarded.operator, "billing", id, 0);
            GroupCommits.commit(cluster, guarded.operator, "payroll", id, 0);
        }
        audit.start();
        logger.setLevel(Level.INFO);
        logger.addAppender(audit);
    }

    @AfterEach
    void stopListening() {
        logger.detachAppender(audit);
        logger.setLevel(null);
    }

    @Test
    void aVisitorWithoutRightsSeesNoNameAndChangesNothing() {
        assertThat(guest.get("overview").json().toString())
                .doesNotContain("orders", "billing", "broker-", "__consumer");
        assertThat(lines("")).isEmpty();

        assertThat(List.of(
                        guest.get("topic", "topic", "orders"),
                        guest.get("topic", "topic", "missing"),
                        guest.get("topic-sizes"),
                        guest.get("topic-settings", "topic", "orders"),
                        guest.get("record", "topic", "orders", "partition", 0, "offset", 0),
                        new PageScan(guest, "orders", "newest").attempt(),
                        guest.get("group", "group", "billing"),
                        guest.get("disks"),
                        guest.get("reassignments"),
                        guest.get("healing"),
                        guest.post(
                                "create-topic", "{'topic':'new','partitions':1,'replicationFactor':1,'settings':{}}"),
                        guest.post(
                                "change-setting",
                                "{'topic':'orders','name':'retention.ms','value':'1','reset':false,'dryRun':false}"),
                        guest.post("write-record", RECORD.formatted("orders")),
                        guest.post("plan-seek", "{'group':'billing','topic':'','partition':-1,'to':'newest','at':0}"),
                        guest.post("seek", SEEK),
                        guest.get("routes", "topic", "orders"),
                        guest.post(
                                "trace",
                                "{'topic':'orders','partition':0,'offset':0,'depth':0,'next':{'broker':2,'cursor':'0'}}"),
                        guest.post(
                                "audit",
                                "{'topic':'orders','since':0,'periodMillis':600000,'remaining':[],'next':{'broker':2,'cursor':'0'}}"),
                        guest.post("dead-letters", "{'group':'billing','cursor':''}"),
                        guest.post(
                                "redrive",
                                "{'group':'billing','topic':'orders','topicId':'','letters':[],'skipMissing':false,'dryRun':false}"),
                        guest.post(
                                "plan-seek-queue",
                                "{'group':'billing','topic':'','partition':-1,'to':'newest','at':0}"),
                        guest.post("seek-queue", SEEK)))
                .allSatisfy(answer -> assertThat(answer.toString()).startsWith("403 Cannot "));
        assertThat(lines("change")).noneMatch(line -> line.contains("listener=HTTP"));
        assertThat(lines("denied")).isNotEmpty().allMatch(line -> line.contains("host=client-2 listener=HTTP"));
    }

    @Test
    void seeingATopicIsNotReadingIt() {
        guarded.add("ALLOW DESCRIBE TOPIC orders", "ALLOW DESCRIBE GROUP billing");

        JsonNode overview = guest.get("overview").json();
        assertThat(overview.get("topics").findValuesAsText("name")).containsExactly("orders");
        assertThat(overview.get("groups").toString())
                .contains("billing", "\"records\":1")
                .doesNotContain("wages", "payroll");
        assertThat(guest.get("group", "group", "billing").text())
                .contains("orders")
                .doesNotContain("wages");
        assertThat(guest.get("topic", "topic", "orders").text()).contains("\"rights\":[\"DESCRIBE\"],\"sizes\":null");
        assertThat(lines("denied")).isEmpty();
        assertThat(new PageScan(guest, "orders", "newest").attempt().status()).isEqualTo(403);
        assertThat(guest.get("record", "topic", "orders", "partition", 0, "offset", 0)
                        .status())
                .isEqualTo(403);
        assertThat(guest.post("write-record", RECORD.formatted("orders")).status())
                .isEqualTo(403);
        assertThat(guest.post("seek", SEEK).status()).isEqualTo(403);
        assertThat(lines("change")).noneMatch(line -> line.contains("listener=HTTP"));
    }

    @Test
    void anAclCountsForItsPrincipalAndHostAndOnlyWhileItLasts() {
        guarded.add("ALLOW READ TOPIC orders");
        PageScan live = new PageScan(guest, "orders", "live");
        assertThat(live.step().get("records")).hasSize(1);

        assertThat(guest.as(Principal.ANONYMOUS, "elsewhere")
                        .get("topic", "topic", "orders")
                        .status())
                .isEqualTo(403);
        assertThat(guest.as(Principal.user("eve"), GuardedCluster.GUEST)
                        .get("topic", "topic", "orders")
                        .status())
                .isEqualTo(403);
        guarded.remove("ALLOW READ TOPIC orders");
        assertThat(live.attempt().status()).isEqualTo(403);
    }

    @Test
    void everyChangeIsAuditedInTheVisitorsName() {
        guarded.add("ALLOW ALL TOPIC orders", "ALLOW CREATE TOPIC new", "ALLOW READ GROUP billing");

        guest.post("create-topic", "{'topic':'new','partitions':1,'replicationFactor':1,'settings':{}}")
                .json();
        guest.post(
                        "change-setting",
                        "{'topic':'orders','name':'retention.ms','value':'-1','reset':false,'dryRun':true}")
                .json();
        guest.post(
                        "change-setting",
                        "{'topic':'orders','name':'retention.ms','value':'-1','reset':false,'dryRun':false}")
                .json();
        guest.post("write-record", RECORD.formatted("orders")).json();
        guest.post("seek", SEEK).json();

        assertThat(lines("change principal='User:ANONYMOUS' host=client-2 listener=HTTP request="))
                .containsExactly(
                        "CREATE_TOPICS topic='new' outcome=OK",
                        "INCREMENTAL_ALTER_CONFIGS topic='orders' key='retention.ms' outcome=OK",
                        "PRODUCE partition='orders-0' offset='1' outcome=OK",
                        "OFFSET_COMMIT group='billing' partition='orders-0' from='0' to='1' outcome=OK");
    }

    @Test
    void theRightOnTheClusterListsGroupsWithoutFloodingTheAuditLog() {
        guarded.add("ALLOW DESCRIBE CLUSTER kafka-cluster");

        for (int refresh = 0; refresh < 5; refresh++) {
            JsonNode overview = guest.get("overview").json();
            assertThat(overview.findValuesAsText("withheld")).containsExactly("true", "true");
            assertThat(overview.get("silent")).isEmpty();
            assertThat(overview.get("topics")).isEmpty();
        }

        assertThat(lines("denied")).hasSize(2);
        assertThat(guest.get("disks").json().get("directories")).hasSize(2);
    }

    @Test
    void onlyABrokerOnItsOwnListenerSpeaksForAVisitor() {
        assertThat(guarded.guest
                        .call(2, envelope("client-1", MetadataRequest.DEFAULT))
                        .errorCode())
                .isEqualTo(ErrorCode.CLUSTER_AUTHORIZATION_FAILED);
        assertThat(guarded.operator
                        .call(2, envelope("client-1", MetadataRequest.DEFAULT))
                        .errorCode())
                .isEqualTo(ErrorCode.NONE);
        assertThat(List.of(
                        envelope("a b=c", MetadataRequest.DEFAULT),
                        envelope("client-1", envelope("client-1", MetadataRequest.DEFAULT)),
                        new VisitorEnvelopeRequest("User", "x", "client-1", 1000, Bytes.wrap(new byte[] {0}))))
                .allSatisfy(bad ->
                        assertThat(guarded.operator.call(2, bad).errorCode()).isEqualTo(ErrorCode.INVALID_REQUEST));

        SimulatedCluster open = new SimulatedCluster(1)
                .with(1, "listeners", "PLAINTEXT://broker-1:9092,INSIDE://broker-1:9093")
                .with("listener.security.protocol.map", "PLAINTEXT:PLAINTEXT,INSIDE:PLAINTEXT")
                .with("inter.broker.listener.name", "INSIDE")
                .start(1);
        assertThat(open.newClient()
                        .call(1, envelope("client-1", MetadataRequest.DEFAULT))
                        .errorCode())
                .isEqualTo(ErrorCode.CLUSTER_AUTHORIZATION_FAILED);
    }

    private static VisitorEnvelopeRequest envelope(String host, Request<?> request) {
        ByteBuf frame = Unpooled.buffer();
        new RequestHeader(request.api(), request.api().maxVersion(), 0, "test")
                .writeRequest(request, frame, Records::copyTo);
        return new VisitorEnvelopeRequest("User", "ANONYMOUS", host, 1000, Bytes.wrap(ByteBufUtil.getBytes(frame)));
    }

    /** The audit log's lines with this start, without it. */
    private List<String> lines(String start) {
        cluster.simulation.runFor(10);
        return audit.list.stream()
                .map(ILoggingEvent::getFormattedMessage)
                .filter(line -> line.startsWith(start))
                .map(line -> line.substring(start.length()))
                .toList();
    }
}
