package io.rookery.console;

import static io.rookery.console.QueueCluster.audit;
import static io.rookery.console.QueueCluster.story;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.rookery.protocol.Principal;
import io.rookery.simulator.ConsoleClient;
import io.rookery.simulator.GuardedCluster;
import java.util.List;
import org.junit.jupiter.api.Test;

/** A record's trace, and a topic's audit and routes. */
class TraceViewsTest {
    @Test
    void aTraceGoesOnThroughRoutesAndDeadLettersButNotForEver() {
        var queue = new QueueCluster();
        var console = new ConsoleClient(queue.cluster, 1);
        route(queue);

        JsonNode story = story(console, "jobs", 1, 0);
        assertThat(story.at("/key/data").asText()).isEqualTo("<b>1");
        assertThat(story.get("events").findValuesAsText("kind"))
                .containsSubsequence("stored", "acquired", "rejected", "dead-lettered");
        assertThat(story.get("searches").valueStream().map(search -> follow(console, search)))
                .containsExactly("dlq.jobs [2]", "copies [1]");
        assertThat(story(console, "jobs", 1, 8).toString())
                .contains("\"searches\":[]", "The trace ends before topic 'copies'");
        assertThat(console.post(
                                "trace",
                                "{'topic':'jobs','partition':0,'offset':0,'depth':0,'next':{'broker':9,'cursor':'x'}}")
                        .status())
                .isEqualTo(422);
    }

    @Test
    void theAuditNamesWhatTheConsolesOwnSeekHasSkippedAndWhatWasRemoved() {
        var queue = new QueueCluster();
        var console = new ConsoleClient(queue.cluster, 1);
        queue.write(9);
        console.post("seek-queue", "{'group':'workers','moves':[{'topic':'jobs','partition':0,'from':0,'to':4}]}")
                .json();
        GroupCommits.commit(queue.cluster, queue.operator, "slow", queue.jobs, 0);
        queue.cluster.simulation.runFor(12_000);
        queue.trim(3);

        JsonNode counts = audit(console);
        assertThat(counts.findValuesAsText("stored")).containsExactly("9");
        assertThat(counts.findParents("firstOffset"))
                .map(found ->
                        found.get("group").asText() + " " + found.get("kind").asText() + " " + found.get("records"))
                .containsExactlyInAnyOrder("workers skipped 4", "slow removed 3");
    }

    @Test
    void routesShowTheirBacklogWhatIsDueNextAndWhatHoldsThemUp() {
        var queue = new QueueCluster();
        var console = new ConsoleClient(queue.cluster, 1);
        queue.operator.create("copies", List.of(1));
        queue.cluster.start(3);
        queue.operator.create("far", List.of(3));
        queue.configs.alter(
                1,
                "edit topic jobs set:rookery.route.later.to=copies set:rookery.route.later.delay.ms=600000 set:rookery.route.stuck.to=far");
        queue.cluster.stop(3);
        queue.write(3);
        queue.cluster.simulation.runFor(20_000);

        JsonNode shown = console.get("routes", "topic", "jobs").json();
        assertThat(shown.at("/routes/0").toString().replace("\"", ""))
                .contains("name:later,target:copies", "waiting:3,unread:0,unknownPartitions:0", "troubles:[]");
        assertThat(shown.at("/routes/0/nextDueMillis").asLong()
                        - shown.get("nowMillis").asLong())
                .isBetween(570_000L, 580_000L);
        assertThat(shown.at("/routes/1/troubles/0/reason").asText()).contains("far-0 has no leader");

        queue.cluster.stop(2);
        assertThat(console.get("routes", "topic", "jobs").json().get("silent").toString())
                .isEqualTo("[0]");
    }

    @Test
    void eachRightOpensNoMoreThanItsOwnPart() {
        var guarded = new GuardedCluster();
        var queue = new QueueCluster(QueueCluster.configured(guarded.cluster).start(1), guarded.operator);
        var owner = new ConsoleClient(queue.cluster, 1).as(Principal.ANONYMOUS, "client-1");
        ConsoleClient guest = owner.as(Principal.ANONYMOUS, GuardedCluster.GUEST);
        route(queue);
        String search = story(owner, "jobs", 1, 0).at("/searches/1").toString();
        String redrive = QueueCluster.redriveOf(owner).toString();
        String seek = "{'group':'workers','moves':[{'topic':'jobs','partition':0,'from':2,'to':3}]}";
        String letters = "{'group':'workers','cursor':''}";

        guarded.add("ALLOW READ TOPIC jobs");
        assertThat(story(guest, "jobs", 1, 0).toString())
                .contains("stored")
                .doesNotContain("workers", "dlq.jobs", "copies");
        assertThat(audit(guest).toString()).contains("\"stored\":3").doesNotContain("workers");
        assertThat(guest.get("routes", "topic", "jobs").status()).isEqualTo(403);

        guarded.add("ALLOW DESCRIBE GROUP workers", "ALLOW DESCRIBE TOPIC copies", "ALLOW DESCRIBE TOPIC dlq.jobs");
        assertThat(guest.get("group", "group", "workers")
                        .json()
                        .at("/jobs/0/counts/dead")
                        .asInt())
                .isEqualTo(2);
        assertThat(guest.post("copies", search).status()).isEqualTo(403);
        assertThat(guest.post("dead-letters", letters).toString())
                .startsWith("403")
                .doesNotContain("dlq.jobs");
        guarded.add("ALLOW DESCRIBE_CONFIGS GROUP workers");
        assertThat(guest.post("dead-letters", letters).toString()).startsWith("403 Cannot read topic");
        assertThat(guest.post("redrive", redrive).status()).isEqualTo(403);
        assertThat(guest.post("seek-queue", seek).status()).isEqualTo(403);

        guarded.remove("ALLOW READ TOPIC jobs");
        assertThat(guest.get("group", "group", "workers").json().get("jobs")).isEmpty();
        guarded.add("ALLOW READ TOPIC jobs", "ALLOW READ GROUP workers");
        assertThat(guest.post("redrive", redrive).json().get("sent").asInt()).isEqualTo(2);
    }

    private static void route(QueueCluster queue) {
        queue.operator.create("copies", List.of(1));
        queue.configs.alter(1, "edit topic jobs set:rookery.route.all.to=copies");
        queue.write(3);
        queue.take(2, true);
    }

    private static String follow(ConsoleClient console, JsonNode first) {
        JsonNode search = first;
        while (!search.get("phase").asText().equals("OVER")) {
            search = console.post("copies", search.toString()).json().get("search");
        }
        return search.at("/link/topic").asText() + " " + search.get("matches").findValuesAsText("offset");
    }
}
