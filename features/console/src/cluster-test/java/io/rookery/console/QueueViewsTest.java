package io.rookery.console;

import static io.rookery.console.QueueCluster.redriveOf;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.rookery.protocol.message.ShareGroupHeartbeatRequest;
import io.rookery.simulator.ConsoleClient;
import java.util.List;
import org.junit.jupiter.api.Test;

/** A queue's view, its dead letters, and the actions on it. */
class QueueViewsTest {
    private static final String PLAN = "{'group':'workers','topic':'','partition':-1,'to':'newest','at':0}";

    private final QueueCluster queue = new QueueCluster();
    private final ConsoleClient console = new ConsoleClient(queue.cluster, 1);

    @Test
    void aQueueShowsItsJobsAndSaysWhenTheyAreUnknown() {
        queue.write(10);
        queue.take(2, true);
        queue.take(3, false);

        assertThat(jobs().get("counts").toString().replace("\"", ""))
                .isEqualTo("{start:2,lag:8,waiting:5,held:3,backingOff:0,unwritten:0,dead:2,missed:0}");
        assertThat(jobs().get("oldestMillis").asLong()).isBetween(2000L, 5000L);

        queue.cluster.stop(2);
        assertThat(jobs().get("counts").isNull()).isTrue();
        assertThat(jobs().get("problems").toString()).contains("no leader");
        assertThat(console.post("dead-letters", "{'group':'workers','cursor':''}")
                        .status())
                .isEqualTo(503);
        assertThat(console.post("plan-seek-queue", PLAN).status()).isEqualTo(503);
    }

    @Test
    void aRedriveSendsBackExactlyWhatWasListedAndOnlyOnce() {
        queue.write(1203);
        for (int count : List.of(400, 400, 400)) {
            assertThat(queue.take(count, true)).hasSize(count);
        }
        ObjectNode listed = redriveOf(console);
        assertThat(queue.take(3, true)).containsExactly(1200L, 1201L, 1202L);

        assertThat(redrive(listed.put("dryRun", true)))
                .isEqualTo("{pending:{jobs-0:1200},sent:0,unfinished:0,missing:[]}");
        assertThat(jobs().at("/counts/lag").asInt()).isZero();
        assertThat(redrive(listed.put("dryRun", false))).contains("sent:1200,");
        assertThat(jobs().at("/counts/lag").asInt()).isEqualTo(1200);
        assertThat(queue.take(1, true)).containsExactly(0L);

        assertThat(redrive(listed)).startsWith("{pending:{},sent:0,");
        assertThat(redriveOf(console).get("letters").findValuesAsText("sourceOffset"))
                .containsExactly("1200", "1201", "1202", "0");
        assertThat(console.post("redrive", listed.put("topicId", "other").toString())
                        .status())
                .isEqualTo(409);
    }

    @Test
    void aRecordThatHasLeftItsTopicStopsARedriveUnlessItIsToBePassedOver() {
        queue.write(3);
        queue.take(3, true);
        queue.trim(1);
        assertThat(console.post("dead-letters", "{'group':'workers','cursor':''}")
                        .text())
                .contains("<b>0", "A member rejected the record.", "\"attempts\":1");

        assertThat(redrive(redriveOf(console))).contains("sent:0,", "sourceOffset:0,sourceEpoch:0}]");
        assertThat(redrive(redriveOf(console).put("skipMissing", true)))
                .contains("sent:2,", "sourceOffset:0,sourceEpoch:0}]");
        assertThat(redriveOf(console).get("letters")).isEmpty();
        assertThat(console.post("dead-letters", "{'group':'first-queue','cursor':''}")
                        .toString())
                .startsWith("404 This queue has no dead-letter topic.");
    }

    @Test
    void aSeekStoresThePlannedOffsetsUnlessTheQueueHasMovedOrOwesDeadLetters() {
        queue.write(4);
        String stale = console.post("plan-seek-queue", PLAN).json().toString();
        queue.take(1, true);
        assertThat(console.post("seek-queue", stale).toString()).startsWith("409 The queue has moved");

        String plan = "{'group':'workers','moves':[{'topic':'jobs','partition':0,'from':1,'to':4}]}";
        queue.configs.alter(1, "edit topic dlq.jobs set:max.message.bytes=100");
        queue.take(1, true);
        assertThat(console.post("seek-queue", plan).toString())
                .startsWith("409")
                .contains("dead letters still to write");
        assertThat(jobs().get("problems").toString()).contains("offset 1");

        queue.configs.alter(1, "edit topic dlq.jobs set:max.message.bytes=10000");
        queue.cluster.simulation.runFor(10_000);
        plan = console.post("plan-seek-queue", PLAN).json().toString();
        assertThat(plan).contains("\"from\":2,\"to\":4");
        queue.write(1);
        console.post("seek-queue", plan).json();
        assertThat(queue.take(9, false)).containsExactly(4L);
    }

    @Test
    void aQueueWithAMemberIsNotMoved() {
        queue.write(2);
        queue.operator.call(1, new ShareGroupHeartbeatRequest("workers", "member", 0, null, List.of("jobs")));

        assertThat(console.post(
                                "seek-queue",
                                console.post("plan-seek-queue", PLAN).text())
                        .text())
                .contains("Stop its workers first.");
        assertThat(jobs().at("/counts/lag").asInt()).isEqualTo(2);
    }

    private JsonNode jobs() {
        return console.get("group", "group", "workers").json().at("/jobs/0");
    }

    private String redrive(ObjectNode body) {
        return console.post("redrive", body.toString()).json().toString().replace("\"", "");
    }
}
