package io.rookery.cli.group;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.rookery.cli.Cli;
import io.rookery.cli.SharedCluster;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.clients.consumer.KafkaShareConsumer;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(SharedCluster.class)
class GroupCommandsTest {
    @Test
    void aGroupIsMovedDescribedListedAndDeleted(Cli cli) {
        cli.createTopic("bills");
        cli.fed("a\nb\nc\n").ok("produce bills");
        assertThat(cli.run("group seek billing --to end").complaint()).contains("--topic");

        cli.ok("group seek billing --topic bills --to 1");
        cli.ok("group seek billing --to end --dry-run");
        assertThat(cli.run("group seek billing --to 4").complaint()).contains("Offset 4 is outside bills-0");

        assertThat(cli.ok("group describe billing"))
                .startsWith("Group billing is Empty, with 0 members and a lag of 2.")
                .endsWith("""
                TOPIC  PARTITION  COMMITTED  END  LAG  MISSED  CLIENT  HOST
                bills  0          1          3    2    0       -       -
                """);
        assertThat(cli.ok("group seek billing --to 2999-01-01T00:00Z --json"))
                .contains("\"old_offset\":1,\"new_offset\":3");
        assertThat(cli.ok("group seek billing --to 1h --json")).contains("\"old_offset\":3,\"new_offset\":0");
        assertThat(cli.ok("group list --json"))
                .contains("{\"name\":\"billing\",\"state\":\"Empty\",\"type\":\"classic\"}");

        cli.ok("group delete billing");
        assertThat(cli.run("group describe billing").complaint()).contains("no such group");
        assertThat(cli.run("group delete billing").complaint()).contains("no such group");
    }

    @Test
    void recordsThatWereRemovedUnreadAreMissedAndNotLag(Cli cli) {
        cli.createTopic("news");
        cli.fed("a\nb\nc\nd\n").ok("produce news");
        cli.ok("group seek slow --topic news --to 1");

        cli.ok("topic trim news --before 3");

        assertThat(cli.ok("group describe slow")).contains("a lag of 1.", "removed 2 of its records unread");
        assertThat(cli.ok("group describe slow --json"))
                .contains("\"lag\":1,\"missed\":2,\"partitions\"", "\"end\":4,\"lag\":1,\"missed\":2");
    }

    @Test
    void aShareGroupIsListedDescribedAndDeletedButNotMoved(Cli cli) {
        cli.createTopic("chores");
        Map<String, Object> settings =
                Map.of("bootstrap.servers", cli.everyTime().get(1), "group.id", "sharing", "client.id", "worker");
        try (var worker = new KafkaShareConsumer<>(settings, new StringDeserializer(), new StringDeserializer())) {
            worker.subscribe(List.of("chores"));
            await().pollInSameThread().untilAsserted(() -> {
                worker.poll(Duration.ofMillis(50));
                assertThat(cli.run("group describe sharing").output())
                        .startsWith("Share group sharing is Stable, with 1 member and a lag of 0.")
                        .containsPattern("chores +0 +0 +0 +worker");
            });
            assertThat(cli.ok("group list")).containsPattern("sharing +Stable +share");
            assertThat(cli.run("group delete sharing").complaint()).contains("Stop its consumers");
        }
        cli.eventually(
                "group describe sharing",
                group -> assertThat(group.get("state").asText()).isEqualTo("Empty"));
        assertThat(cli.run("group seek sharing --topic chores --to end").complaint())
                .contains("it is a share group");

        cli.ok("group delete sharing");

        assertThat(cli.run("group describe sharing").complaint()).contains("no such group");
    }

    @Test
    void aGroupWithMembersIsNeitherMovedNorDeleted(Cli cli) {
        cli.createTopic("jobs");
        CompletableFuture<String> member = CompletableFuture.supplyAsync(
                () -> cli.ok("consume jobs --group busy --from-beginning --max-messages 1"),
                task -> new Thread(task).start());
        cli.eventually(
                "group describe busy",
                group -> assertThat(group.findValuesAsText("client")).containsExactly("rookery"));

        assertThat(cli.run("group seek busy --topic jobs --to end").complaint()).contains("it has 1 member");
        assertThat(cli.run("group delete busy").complaint()).contains("Stop its consumers");

        cli.fed("last\n").ok("produce jobs");
        assertThat(member.join()).isEqualTo("last\n");
    }
}
