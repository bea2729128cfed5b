package io.rookery.console;

import static io.rookery.simulator.SimulatedClient.ALL;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.rookery.network.http.HttpCall;
import io.rookery.network.http.HttpHandler.Page;
import io.rookery.protocol.Bytes;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.message.JoinGroupRequest;
import io.rookery.protocol.message.SyncGroupRequest;
import io.rookery.protocol.records.TestBatches;
import io.rookery.simulator.ConsoleClient;
import io.rookery.simulator.SimulatedClient;
import io.rookery.simulator.SimulatedCluster;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletionStage;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The console is broker 2's, broker 1 is the controller, and broker 3 leads the topic. */
class ConsoleActionsTest {
    private final SimulatedCluster cluster = new SimulatedCluster(4)
            .with(2, "rookery.http.console", "write")
            .with(3, "rookery.http.console", "read")
            .with("offsets.topic.num.partitions", 1)
            .with("group.initial.rebalance.delay.ms", 0)
            .start(1, 2, 3);
    private final SimulatedClient client = cluster.newClient();
    private final TopicPartition orders = client.create("orders", List.of(3, 1, 2));
    private final ConsoleClient console = new ConsoleClient(cluster, 2);

    @Test
    void eachModeOffersNoMoreThanItSays() {
        var status = new ConsoleClient(cluster, 1);
        var read = new ConsoleClient(cluster, 3);

        assertThat(status.get("session").json().get("mode").asText()).isEqualTo("STATUS");
        assertThat(List.of(
                        "overview",
                        "topic",
                        "topic-sizes",
                        "topic-settings",
                        "record",
                        "records",
                        "group",
                        "disks",
                        "reassignments",
                        "healing"))
                .allSatisfy(view -> assertThat(status.get(view))
                        .hasToString("403 This needs rookery.http.console=read on this broker."));
        assertThat(List.of("create-topic", "change-setting", "write-record", "plan-seek", "seek"))
                .allSatisfy(action -> {
                    assertThat(read.post(action, "{}"))
                            .hasToString("403 This needs rookery.http.console=write on this broker.");
                    assertThat(console.get(action).status()).isEqualTo(405);
                    assertThat(List.of("{}", "null", "[", ""))
                            .allSatisfy(body -> assertThat(
                                            console.post(action, body).status())
                                    .isEqualTo(422));
                });
    }

    @Test
    void aTopicIsCreatedAtTheControllerOrRefusedInItsWords() {
        String wanted = "{'topic':'%s','partitions':2,'replicationFactor':%d,'settings':{'retention.ms':'5000'}}";

        console.post("create-topic", wanted.formatted("new", -1)).json();
        cluster.simulation.runFor(100);

        assertThat(console.get("topic", "topic", "new").json().get("partitions").asInt())
                .isEqualTo(2);
        assertThat(console.get("topic-settings", "topic", "new").text())
                .contains("{\"name\":\"retention.ms\",\"value\":\"5000\",\"source\":\"topic\"");
        assertThat(console.post("create-topic", wanted.formatted("wide", 9)).toString())
                .startsWith("422 Cannot create topic 'wide'")
                .contains("9");
        assertThat(console.post("create-topic", wanted.formatted("x".repeat(40_000), 1))
                        .status())
                .isEqualTo(422);
    }

    @Test
    void aChangeOfRetentionSaysHowManyRecordsItWouldDelete() {
        long now = cluster.simulation.wallMillis();
        client.produce(3, orders, ALL, TestBatches.at(now - 7_200_000, "a", "b", "c"));
        client.produce(3, orders, ALL, TestBatches.at(now, "d"));

        JsonNode effect = change("retention.ms", "3600000", false, true).json();
        assertThat(effect.get("before").asText()).isEqualTo("604800000");
        assertThat(effect.get("warning").asText()).contains("About 3 are that old now");
        assertThat(change("retention.ms", "-1", false, true)
                        .json()
                        .get("warning")
                        .isNull())
                .isTrue();
        assertThat(change("cleanup.policy", "compact", false, true).text()).contains("Compaction will delete");
        assertThat(change("retention.bytes", "1", false, true).text()).contains("oldest records");
        assertThat(change("retention.ms", "soon", false, true).toString())
                .startsWith("422")
                .contains("soon");
        assertThat(console.get("topic-settings", "topic", "orders").text()).doesNotContain("\"source\":\"topic\"");

        change("retention.ms", "-1", false, false).json();
        JsonNode reset = change("retention.ms", "", true, true).json();
        assertThat(reset.get("before").asText()).isEqualTo("-1");
        assertThat(reset.get("after").asText()).isEqualTo("604800000");
        assertThat(reset.get("warning").asText()).contains("None is that old");
        change("retention.ms", "", true, false).json();
        assertThat(console.get("topic-settings", "topic", "orders").text()).doesNotContain("\"source\":\"topic\"");
    }

    @Test
    void aRecordIsWrittenAsItWasGiven() {
        cluster.simulation.runFor(100);
        assertThat(write("hex", "00 FF")).hasToString("200 {\"partition\":0,\"offset\":0}");
        write("none", "").json();

        JsonNode first = console.get("record", "topic", "orders", "partition", 0, "offset", 0)
                .json();
        assertThat(first.findValuesAsText("data")).containsExactly("k", "00ff", "h", "v");
        assertThat(cluster.logOn(1, orders)).hasSize(2).last().isNull();
        assertThat(write("hex", "0").toString()).startsWith("422 The value is not hexadecimal");
        assertThat(write("text", "x".repeat(2 << 20)).toString()).startsWith("422 Cannot write to orders-0");
    }

    @Test
    void aWriteThatIsNotConfirmedIsNotCalledAFailure() {
        cluster.simulation.runFor(100);
        cluster.network.cut("broker-2", "broker-3");

        assertThat(write("text", "maybe").toString()).startsWith("503").contains("may have been stored");
    }

    @Test
    void aSeekCommitsExactlyWhatItsPlanHasShown() {
        long now = cluster.simulation.wallMillis();
        IntStream.range(0, 10).forEach(index -> client.produce(3, orders, ALL, TestBatches.at(now + index, "v")));
        commit(4);

        assertThat(planned("newest", 0).json().at("/moves/0"))
                .hasToString("{\"topic\":\"orders\",\"partition\":0,\"from\":4,\"to\":10}");
        assertThat(planned("oldest", 0).json().at("/moves/0/to").asInt()).isZero();
        assertThat(planned("time", now + 99).json().at("/moves/0/to").asInt()).isEqualTo(10);
        assertThat(planned("offset", 11).toString()).contains("Choose one from 0 to 10");
        String plan = planned("time", now + 7).text();
        client.produce(3, orders, ALL, "later");
        assertThat(lag()).isEqualTo(7);

        console.post("seek", plan).json();

        assertThat(lag()).isEqualTo(4);
        assertThat(console.post("seek", plan).toString()).startsWith("409").contains("Plan the seek again");
    }

    @Test
    void aGroupWithMembersIsNotMoved() {
        commit(0);
        var join = JoinGroupRequest.builder()
                .groupId("billing")
                .sessionTimeoutMs(30_000)
                .protocolType("consumer")
                .protocols(List.of(new JoinGroupRequest.Protocol("range", Bytes.EMPTY)));
        var joined = client.call(cluster.leader(GroupCommits.OFFSETS), join.build(), 0);
        var sync = SyncGroupRequest.builder()
                .groupId("billing")
                .generationId(joined.generationId())
                .memberId(joined.memberId())
                .assignments(
                        List.of(new SyncGroupRequest.Assignment(joined.memberId(), Bytes.wrap(new byte[] {0, 0, 9}))));
        client.call(cluster.leader(GroupCommits.OFFSETS), sync.build(), 0);

        assertThat(console.get("group", "group", "billing").json().at("/members/0/assigned"))
                .hasToString("[]");
        assertThat(console.post("seek", planned("newest", 0).text()).toString()).contains("Stop its consumers first");
    }

    @Test
    void lookingCreatesNothing() {
        assertThat(console.get("group", "group", "nobody").status()).isEqualTo(404);
        assertThat(console.get("topic", "topic", "nothing").status()).isEqualTo(404);
        cluster.simulation.runFor(1000);
        assertThat(client.metadata(1).topics()).hasSize(1);

        commit(0);
        assertThat(console.get("group", "group", "nobody"))
                .hasToString("404 Cannot show group 'nobody'. It does not exist.");
    }

    @Test
    void callsAtOnceAreBounded() {
        List<CompletionStage<Page>> calls = Stream.generate(() -> console.start(HttpCall.GET, "disks", Map.of(), ""))
                .limit(17)
                .toList();

        assertThat(calls)
                .extracting(call -> cluster.simulation.resultOf(call).status())
                .containsOnlyOnce(429)
                .endsWith(200, 429);
        assertThat(console.get("disks").json().get("directories")).hasSize(3);
    }

    private ConsoleClient.Answer change(String name, String value, boolean reset, boolean dryRun) {
        cluster.simulation.runFor(100);
        return console.post(
                "change-setting",
                "{'topic':'orders','name':'%s','value':'%s','reset':%s,'dryRun':%s}"
                        .formatted(name, value, reset, dryRun));
    }

    private ConsoleClient.Answer write(String format, String data) {
        return console.post("write-record", """
                {'topic':'orders','partition':-1,'key':{'format':'text','data':'k'},
                'value':{'format':'%s','data':'%s'},'headers':[{'name':'h','value':'v'}]}""".formatted(format, data));
    }

    private ConsoleClient.Answer planned(String to, long at) {
        return console.post(
                "plan-seek", "{'group':'billing','topic':'','partition':-1,'to':'%s','at':%d}".formatted(to, at));
    }

    private int lag() {
        return console.get("group", "group", "billing")
                .json()
                .at("/offsets/0/lag")
                .asInt();
    }

    private void commit(long offset) {
        GroupCommits.commit(cluster, client, "billing", orders, offset);
    }
}
