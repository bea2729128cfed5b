package io.rookery.cli.topic;

import static org.assertj.core.api.Assertions.assertThat;

import io.rookery.cli.Cli;
import io.rookery.cli.SharedCluster;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(SharedCluster.class)
class TopicCommandsTest {
    @Test
    void aTopicIsListedDescribedGrownAndDeleted(Cli cli) {
        cli.createTopic("life --partitions 2");
        cli.eventually(
                "topic list",
                topics ->
                        assertThat(topics.toString()).contains("{\"name\":\"life\",\"partitions\":2,\"replicas\":3}"));

        assertThat(cli.ok("topic add-partitions life --total 3")).isEqualTo("Topic life has 3 partitions now.\n");
        cli.eventually(
                "topic describe life",
                topic -> assertThat(topic.findValues("in_sync")).hasSize(3).allMatch(brokers -> brokers.size() == 3));
        assertThat(cli.run("topic add-partitions life --total 2").complaint()).contains("life", "3");

        assertThat(cli.ok("topic delete life --json")).isEqualTo("{\"name\":\"life\"}\n");
        cli.eventually(
                "topic list",
                topics -> assertThat(topics.findValuesAsText("name")).doesNotContain("life"));
    }

    @Test
    void trimDeletesOnlyWhatIsBeforeThePosition(Cli cli) {
        cli.createTopic("trimmed");
        long now = System.currentTimeMillis();
        cli.fed("""
                {"value":"a","timestamp":%d}
                {"value":"b","timestamp":%1$d}
                {"value":"c"}
                """.formatted(now - Duration.ofHours(3).toMillis())).ok("produce trimmed --json");

        assertThat(cli.ok("topic trim trimmed --before end --dry-run --json"))
                .isEqualTo("[{\"partition\":0,\"old_start\":0,\"new_start\":3,\"end\":3}]\n");
        assertThat(cli.run("topic trim trimmed --before 4").complaint()).contains("Offset 4 is outside trimmed-0");
        assertThat(cli.run("topic trim trimmed --before 1 --partition 1").complaint())
                .contains("no partition 1");
        cli.ok("topic trim trimmed --before 1");
        assertThat(cli.ok("consume trimmed --until-end")).isEqualTo("b\nc\n");

        cli.ok("topic trim trimmed --before 2h");
        assertThat(cli.ok("consume trimmed --until-end")).isEqualTo("c\n");
    }
}
