package io.rookery.cli.records;

import static org.assertj.core.api.Assertions.assertThat;

import io.rookery.cli.Cli;
import io.rookery.cli.SharedCluster;
import java.util.Map;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import picocli.CommandLine;

@ExtendWith(SharedCluster.class)
class RecordCommandsTest {
    @Test
    void keysHeadersAndPartitionsComeBack(Cli cli) {
        cli.createTopic("keyed --partitions 2");
        cli.fed("alice::3::pears\nbob::\n").ok("produce keyed --key-separator :: --header source=shop --partition 1");
        cli.fed("other\n").ok("produce keyed --key carol --partition 0");

        assertThat(cli.ok("consume keyed --partition 1 --until-end --key-separator ="))
                .isEqualTo("alice=3::pears\nbob=\n");
        assertThat(cli.ok("consume keyed --partition 0 --until-end --key-separator ="))
                .isEqualTo("carol=other\n");
        assertThat(cli.ok("consume keyed --from 1 --max-messages 1 --json"))
                .startsWith("{\"topic\":\"keyed\",\"partition\":1,\"offset\":1,\"timestamp\":")
                .endsWith(",\"key\":\"bob\",\"value\":\"\",\"headers\":[{\"key\":\"source\",\"value\":\"shop\"}]}\n");
    }

    @Test
    void onlyCommittedRecordsArePrintedUnlessAllAreAskedFor(Cli cli) throws Exception {
        cli.createTopic("ledger");
        Map<String, Object> settings =
                Map.of("bootstrap.servers", cli.everyTime().get(1), "transactional.id", "ledger-1");
        try (var producer = new KafkaProducer<>(settings, new StringSerializer(), new StringSerializer())) {
            producer.initTransactions();
            begin(producer, "aborted");
            producer.abortTransaction();
            begin(producer, "committed");
            producer.commitTransaction();
            begin(producer, "open");

            assertThat(cli.ok("consume ledger --until-end")).isEqualTo("committed\n");
            assertThat(cli.ok("consume ledger --until-end --uncommitted")).isEqualTo("aborted\ncommitted\nopen\n");
            producer.abortTransaction();
        }
    }

    private static void begin(KafkaProducer<String, String> producer, String value) throws Exception {
        producer.beginTransaction();
        producer.send(new ProducerRecord<>("ledger", value)).get();
    }

    @Test
    void jsonLinesCarryAnyRecordThereAndBack(Cli cli) {
        cli.createTopic("exact");
        String lines = """
                {"topic":"exact","partition":0,"offset":0,"timestamp":%d,"key_base64":"/wA=","value":null,"headers":[]}
                {"topic":"exact","partition":0,"offset":1,"timestamp":%d,"key":null,"value":"\\u001B[2J\\u009B\\u00E9\\n","headers":[{"key":"h","value":null},{"key":"h","value_base64":"gA=="}]}
                """.formatted(System.currentTimeMillis() - 7_200_000, System.currentTimeMillis());

        cli.fed(lines + "\n").ok("produce exact --json");

        assertThat(cli.ok("consume exact --until-end --json")).isEqualTo(lines);
        assertThat(cli.onATerminalAnswering("").ok("consume exact --from 1h --until-end"))
                .isEqualTo("\\x1b[2J\\x9bé\\n\n");
        assertThat(cli.ok("consume exact --from end --until-end")).isEmpty();
    }

    @Test
    void recordsExpireAndAConsumerStillReachesTheEnd(Cli cli) {
        cli.createTopic("offers --config rookery.record.ttl.enable=true");
        cli.fed("gone\n").ok("produce offers --ttl 0s");
        cli.fed("kept\n").ok("produce offers --ttl 1h");
        cli.fed("gone\ngone\n").ok("produce offers --ttl 0ms");

        assertThat(cli.ok("consume offers --until-end --json"))
                .hasLineCount(1)
                .contains("\"value\":\"kept\",\"headers\":[{\"key\":\"rookery-ttl-ms\",\"value\":\"3600000\"}]");
        assertThat(cli.ok("consume offers --from 2 --until-end")).isEmpty();
        assertThat(cli.fed("x")
                        .run("produce offers --header rookery-ttl-ms=soon")
                        .complaint())
                .contains("rookery-ttl-ms");
    }

    @Test
    void timesThatATopicWouldIgnoreAreRefused(Cli cli) {
        cli.createTopic("timeless");

        assertThat(cli.fed("x").run("produce timeless --ttl 1h").complaint())
                .contains("rookery.record.ttl.enable=true");
        assertThat(cli.fed("x").run("produce timeless --delay 30m").complaint()).contains("has no route");
        assertThat(cli.run("produce timeless --ttl 5").errors()).contains("not a length of time");
        assertThat(cli.run("produce timeless --at 09:00").errors()).contains("--at needs a time with its zone");
        assertThat(cli.run("produce timeless --at 5 --delay 1s").errors()).contains("--delay cannot go with --at");
    }

    @Test
    void aDelayOrATimeBecomesAHeader() {
        assertThat(CommandLine.populateCommand(new RecordTimeOptions(), "--delay", "30m")
                        .headers(null))
                .isEqualTo(Map.of("rookery-delay-ms", "1800000"));
        assertThat(CommandLine.populateCommand(new RecordTimeOptions(), "--at", "1970-01-01T01:00:01+01:00")
                        .headers(null))
                .isEqualTo(Map.of("rookery-deliver-at", "1000"));
    }

    @Test
    void aBadLineStopsTheInputAndIsNamed(Cli cli) {
        cli.createTopic("strict");

        assertThat(cli.fed("a:1\nb\nc:3\n")
                        .run("produce strict --key-separator :")
                        .complaint())
                .contains("line 2", "lines written: 1", "separator");
        assertThat(cli.fed("{\"value\":1}").run("produce strict --json").complaint())
                .contains("line 1", "Column 10", "must be a string");
        assertThat(cli.fed("{\"name\":\"x\"}").run("produce strict --json").complaint())
                .contains("leave --json out");
        assertThat(cli.fed("x").run("produce strict --partition 1").complaint()).contains("no partition 1");

        assertThat(cli.ok("consume strict --until-end")).isEqualTo("1\n");
    }
}
