package io.rookery.cli.route;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.rookery.cli.Cli;
import io.rookery.cli.SharedCluster;
import java.time.Instant;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(SharedCluster.class)
class RouteCommandsTest {
    @Test
    void aRouteIsAddedListedAndRemoved(Cli cli) {
        cli.createTopic("sales");
        cli.fed("{\"value\":\"old\",\"headers\":[{\"key\":\"region\",\"value\":\"eu\"}]}\n{\"value\":\"far\"}\n")
                .ok("produce sales --json");

        Cli.Result added =
                cli.run("route add europe --from sales --to sales-eu --where region='eu' --from-beginning --json");

        assertThat(added.result())
                .isEqualTo(
                        "{\"name\":\"europe\",\"from\":\"sales\",\"to\":\"sales-eu\",\"where\":\"region='eu'\",\"delay_ms\":0}\n");
        assertThat(added.errors()).contains("no topic 'sales-eu'");
        cli.eventually(
                "route list --from sales",
                routes -> assertThat(routes.findValues("troubles").toString()).contains("partition 0", "sales-eu"));
        cli.createTopic("sales-eu");
        assertThat(cli.ok("consume sales-eu --from-beginning --max-messages 1")).isEqualTo("old\n");
        cli.eventually(
                "topic describe sales",
                topic -> assertThat(topic.path("routes").toString())
                        .endsWith("\"waiting\":0,\"unread\":0,\"next_due\":null,\"troubles\":[]}]"));
        assertThat(cli.ok("route list")).containsPattern("europe +sales +sales-eu +region='eu' +- +0 +0 +- +no");
        assertThat(cli.run("route add europe --from sales --to elsewhere").complaint())
                .contains("already");
        assertThat(cli.run("route add back --from sales-eu --to sales").complaint())
                .contains("loop");
        assertThat(cli.run("route add bad --from sales --to sales-eu --where region=")
                        .complaint())
                .contains("rookery.route.bad.where");
        assertThat(cli.run("route remove asia --from sales").complaint()).contains("no route 'asia'");

        assertThat(cli.ok("route remove europe --from sales")).isEqualTo("Removed route europe from sales.\n");
        cli.eventually("route list --from sales", routes -> assertThat(routes).isEmpty());
    }

    @Test
    void aBacklogIsLostOnlyOnTheUsersWord(Cli cli) {
        cli.createTopic("unpaid");
        cli.createTopic("reminders");
        cli.fed("before\n").ok("produce unpaid");
        cli.ok("route add later --from unpaid --to reminders --delay 90m");
        cli.fed("a\nb\nc\n").ok("produce unpaid");
        awaitWaiting(cli, 3);
        JsonNode listed = cli.json("route list --from unpaid").get(0);
        assertThat(Instant.parse(listed.path("next_due").asText()))
                .isBetween(Instant.now().plusSeconds(5000), Instant.now().plusSeconds(5400));
        assertThat(cli.ok("topic describe unpaid")).containsPattern("later +unpaid +reminders +- +90m +3 ");
        assertThat(cli.run("topic trim unpaid --before 1").errors()).isEmpty();

        assertRefused(cli.run("topic trim unpaid --before 2"), "3 waiting records");
        cli.onATerminalAnswering("y\n").ok("topic trim unpaid --before 2");
        awaitWaiting(cli, 2);
        assertRefused(cli.onATerminalAnswering("n\n").run("topic delete unpaid"), "2 waiting records");
        assertRefused(cli.run("route remove later --from unpaid"), "2 waiting records");
        assertThat(cli.ok("consume unpaid --until-end")).isEqualTo("b\nc\n");

        cli.ok("route add again --from unpaid --to reminders --delay 1h --from-beginning");
        cli.ok("route remove later --from unpaid --discard-backlog");
        cli.eventually(
                "route list --from unpaid",
                routes -> assertThat(routes.findValuesAsText("name")).containsExactly("again"));
        Cli.Result deleted = cli.run("topic delete unpaid --discard-backlog");
        assertThat(deleted.result()).isEqualTo("Deleted topic unpaid.\n");
        assertThat(deleted.errors()).contains("Route 'again'", "2 waiting records");
    }

    private static void awaitWaiting(Cli cli, int records) {
        cli.eventually(
                "route list --from unpaid",
                routes -> assertThat(routes.findValuesAsText("waiting")).containsExactly(String.valueOf(records)));
    }

    private static void assertRefused(Cli.Result result, String loss) {
        assertThat(result.exitCode()).isEqualTo(1);
        assertThat(result.errors()).contains("Route 'later'", "'reminders'", loss, "--discard-backlog");
    }
}
