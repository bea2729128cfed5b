package io.rookery.cli.txn;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rookery.cli.Cli;
import io.rookery.cli.SharedCluster;
import java.util.Map;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.errors.ProducerFencedException;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(SharedCluster.class)
class TxnCommandsTest {
    @Test
    void anOpenTransactionIsListedDescribedAndAborted(Cli cli) throws Exception {
        cli.createTopic("payments");
        Map<String, Object> settings =
                Map.of("bootstrap.servers", cli.everyTime().get(1), "transactional.id", "till-1");
        try (var producer = new KafkaProducer<>(settings, new StringSerializer(), new StringSerializer())) {
            producer.initTransactions();
            assertThat(cli.json("txn list --open")).isEmpty();
            // Other tests share the cluster.
            assertThat(cli.json("txn list"))
                    .filteredOn(listed -> listed.get("id").asText().equals("till-1"))
                    .map(listed -> listed.get("state").asText())
                    .containsExactly("Empty");
            assertThat(cli.run("txn abort till-1").complaint()).contains("it is Empty");

            producer.beginTransaction();
            producer.send(new ProducerRecord<>("payments", "unpaid")).get();

            assertThat(cli.json("txn list --open").get(0).fieldNames())
                    .toIterable()
                    .containsExactly("id", "state", "producer", "open_ms", "coordinator");
            assertThat(cli.json("txn describe till-1").get("open_ms").isNumber())
                    .isTrue();
            assertThat(cli.ok("txn describe till-1"))
                    .startsWith("Transaction till-1 is Ongoing after ")
                    .endsWith("TOPIC     PARTITION\npayments  0\n");

            cli.ok("txn abort till-1");

            assertThat(cli.json("txn describe till-1").get("open_ms").isNull()).isTrue();
            assertThatThrownBy(producer::commitTransaction).isInstanceOf(ProducerFencedException.class);
        }
        assertThat(cli.run("txn describe till-2").complaint()).contains("no transactional id 'till-2'");
    }
}
