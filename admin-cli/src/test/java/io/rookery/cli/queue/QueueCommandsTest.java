package io.rookery.cli.queue;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import io.rookery.cli.Cli;
import io.rookery.cli.SharedCluster;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.AcknowledgeType;
import org.apache.kafka.clients.consumer.KafkaShareConsumer;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(SharedCluster.class)
class QueueCommandsTest {
    @Test
    void aQueueIsCreatedWorkedOnRewoundAndDeleted(Cli cli) {
        String create = "queue create mails --partitions 1 --attempts 3 --backoff 1s,2m";
        assertThat(cli.ok(create)).contains("created topic mails, created topic dlq.mails");
        cli.fed("a\nb\nc\n").ok("produce mails");
        assertThat(cli.ok("consume mails --queue --max-messages 2")).isEqualTo("a\nb\n");

        assertThat(cli.ok(create)).contains("exists already");
        JsonNode queue = cli.json("queue describe mails");
        assertThat(queue.get("waiting").asInt()).isEqualTo(1);
        assertThat(queue.get("oldest_seconds").isNumber()).isTrue();
        assertThat(queue.at("/settings/rookery.share.retry.backoff.ms").asText())
                .isEqualTo("1000,120000");
        assertThat(cli.ok("queue list")).containsPattern("mails +mails +0 +1 +0 +0 +0 ");
        assertThat(cli.json("group describe mails").get("lag").asInt()).isEqualTo(1);

        assertThat(cli.run("queue seek mails --to 9").complaint()).contains("outside");
        assertThat(cli.ok("queue seek mails --to 1")).containsPattern("mails +0 +2 +1");
        assertThat(cli.ok("consume mails --queue --max-messages 1")).isEqualTo("b\n");

        assertThat(cli.ok("queue delete mails")).contains("The records stay in dlq.mails, mails");
        assertThat(cli.ok("consume mails --until-end")).isEqualTo("a\nb\nc\n");
        assertThat(cli.run("queue delete mails").complaint()).contains("There is no queue");
        assertThat(cli.run("consume mails --queue").complaint()).contains("There is no queue");
    }

    @Test
    void aRefusedQueueLeavesNothingAndAHalfMadeOneIsFinished(Cli cli) {
        assertThat(cli.run("queue create picky --filter region=").complaint()).contains("rookery.share.filter");
        assertThat(cli.run("queue create picky --attempts 99").complaint()).contains("share.delivery.count.limit");
        assertThat(cli.run("queue create picky --dead-letter-topic failed").complaint())
                .contains("must start with 'dlq.'");
        assertThat(cli.ok("topic list")).doesNotContain("picky");

        cli.createTopic("picky --partitions 2");
        cli.ok("group seek picky-readers --topic picky --to end");
        assertThat(cli.run("queue create picky-readers").complaint()).contains("a consumer group has that name");
        assertThat(cli.run("queue delete picky-readers").complaint()).contains("There is no queue");
        assertThat(cli.run("queue create picky --partitions 3").complaint()).contains("2 partitions");

        assertThat(cli.ok("queue create picky")).contains("is ready: created topic dlq.picky");
        assertThat(cli.json("queue describe picky").get("partitions")).hasSize(2);
    }

    @Test
    void deadLettersGoBackOnceToTheirOwnQueueAndAMissingRecordIsNamed(Cli cli) {
        cli.ok("queue create fees");
        cli.ok("queue create audits --topic fees --dead-letter-topic dlq.fees");
        cli.ok("queue seek audits --to end");
        cli.fed("a\nb\n").ok("produce fees");
        reject(cli, "audits", 2);
        reject(cli, "fees", 2);
        // As after a failover, each dead letter is there twice.
        cli.fed(cli.ok("consume dlq.fees --until-end --json")).ok("produce dlq.fees --json");

        assertThat(cli.json("queue redrive fees --dry-run").get("pending").asInt())
                .isEqualTo(2);
        assertThat(cli.json("queue redrive fees").get("sent").asInt()).isEqualTo(2);
        assertThat(cli.ok("consume fees --queue --max-messages 2")).isEqualTo("a\nb\n");
        assertThat(cli.json("queue redrive fees").get("sent").asInt()).isZero();
        assertThat(cli.json("queue describe audits").get("waiting").asInt()).isZero();

        cli.ok("topic trim fees --before 1");
        Cli.Result stopped = cli.run("queue redrive audits");
        assertThat(stopped.complaint()).contains("--skip-missing");
        assertThat(stopped.output()).startsWith("Sent 0 dead letters").containsPattern("fees +0 +0 +0 +4");
        JsonNode skipped = cli.json("queue redrive audits --skip-missing");
        assertThat(skipped.get("sent").asInt()).isEqualTo(1);
        assertThat(skipped.get("missing")).hasSize(1);
        assertThat(cli.ok("consume fees --queue --group audits --max-messages 1"))
                .isEqualTo("b\n");

        // As after an unclean election, the dead letters are of records from another leader epoch.
        cli.fed(cli.ok("consume dlq.fees --until-end --json").replaceAll("(leader\\.epoch\\D+)\\d+", "$177"))
                .ok("produce dlq.fees --json");
        JsonNode lost = cli.json("queue redrive fees --skip-missing");
        assertThat(lost.get("sent").asInt()).isZero();
        assertThat(lost.get("missing")).hasSize(2);
    }

    @Test
    void createGivesADeadLetterTopicBackToAQueueThatGaveItsUp(Cli cli) {
        cli.ok("queue create quits");
        cli.ok("config set --group quits errors.deadletterqueue.topic.name=");

        assertThat(cli.ok("queue create quits")).contains("stored the group's settings");
    }

    private static void reject(Cli cli, String queue, int count) {
        Map<String, Object> settings = Map.of(
                "bootstrap.servers",
                cli.everyTime().get(1),
                "group.id",
                queue,
                "share.acknowledgement.mode",
                "explicit",
                "fetch.max.wait.ms",
                10);
        List<String> rejected = new ArrayList<>();
        try (var worker = new KafkaShareConsumer<>(settings, new StringDeserializer(), new StringDeserializer())) {
            worker.subscribe(List.of("fees"));
            await().atMost(Duration.ofSeconds(60)).pollInSameThread().until(() -> {
                worker.poll(Duration.ofMillis(100)).forEach(job -> {
                    rejected.add(job.value());
                    worker.acknowledge(job, AcknowledgeType.REJECT);
                });
                return rejected.size() == count;
            });
            worker.commitSync();
            assertThat(cli.run("queue delete " + queue).complaint()).contains("it has 1 worker");
        }
        cli.eventually(
                "queue describe " + queue,
                described -> assertThat(List.of(
                                described.get("dead").asInt(),
                                described.get("unwritten").asInt()))
                        .containsExactly(count, 0));
    }
}
