package io.rookery.it;

import static io.rookery.it.harness.Patience.waitFor;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rookery.broker.embedded.LocalCluster;
import io.rookery.it.harness.Http;
import io.rookery.it.harness.Patience;
import io.rookery.it.harness.Ports;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.message.EndTxnRequest;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.TransactionDescription;
import org.apache.kafka.clients.admin.TransactionState;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.errors.InvalidProducerEpochException;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What a 4.x producer gets from transaction version 2. With one broker, every request that it counts is a client's. */
class TransactionVersionIT {
    private static final String ID = "till";
    private static final ProducerRecord<String, String> SALE = new ProducerRecord<>("sales", "one");

    private final int httpPort = Ports.free(1);
    private final LocalCluster cluster;
    private final Admin admin;

    TransactionVersionIT(@TempDir Path folder) {
        cluster = LocalCluster.start(
                folder,
                1,
                LocalCluster.FREE_PORTS,
                Map.of(
                        "rookery.http.listener", Ports.HOST + ":" + httpPort,
                        "transaction.state.log.num.partitions", "1",
                        "transaction.abort.timed.out.transaction.cleanup.interval.ms", "50"));
        admin = Admin.create(Map.of("bootstrap.servers", cluster.bootstrapServers()));
    }

    @AfterEach
    void close() {
        admin.close();
        cluster.close();
    }

    @Test
    void theEpochRisesWithEachTransactionAndWritesAddTheirOwnPartitions() throws Exception {
        try (var producer = producer(600_000)) {
            for (int epoch = 0; epoch < 3; epoch++) {
                producer.beginTransaction();
                producer.send(SALE).get();
                assertThat(describe().producerEpoch()).isEqualTo(epoch);
                assertThat(describe().topicPartitions()).hasSize(1);
                producer.commitTransaction();
            }
        }

        assertThat(metrics())
                .contains("rookery_requests_total{api=\"end_txn\"} 3")
                .doesNotContain("add_partitions_to_txn");
    }

    @Test
    void aDelayedEndTxnCannotEndTheNextTransaction() throws Exception {
        try (var producer = producer(600_000);
                var late = cluster.brokers().get(0).connect("late", (int) Patience.LIMIT.toMillis())) {
            producer.beginTransaction();
            producer.send(SALE).get();
            var delayed = new EndTxnRequest(
                    ID, describe().producerId(), (short) describe().producerEpoch(), true);
            producer.commitTransaction();
            producer.beginTransaction();
            producer.send(SALE).get();

            assertThat(late.send(delayed, 5).toCompletableFuture().get().errorCode())
                    .isEqualTo(ErrorCode.PRODUCER_FENCED);

            assertThat(describe().state()).isEqualTo(TransactionState.ONGOING);
            producer.abortTransaction();
            waitFor("the abort").until(() -> describe().state() == TransactionState.COMPLETE_ABORT);
        }
    }

    @Test
    void theOldestOpenTransactionIsMeasured() throws Exception {
        String none = "\nrookery_oldest_open_transaction_seconds 0.0\n";
        try (var producer = producer(600_000)) {
            producer.beginTransaction();
            producer.send(SALE).get();
            waitFor("an age").until(() -> !metrics().contains(none));

            producer.commitTransaction();

            waitFor("no age").until(() -> metrics().contains(none));
        }
    }

    @Test
    void aProducerIsToldOfItsTimeOutAndGoesOnAfterAnAbort() throws Exception {
        try (var producer = producer(1000)) {
            producer.beginTransaction();
            producer.send(SALE).get();
            waitFor("the time-out").until(() -> describe().state() == TransactionState.COMPLETE_ABORT);

            assertThatThrownBy(producer.send(SALE)::get)
                    .cause()
                    .isInstanceOf(InvalidProducerEpochException.class)
                    .hasMessageFindingMatch("till.* was aborted after \\d+ ms, and its limit is 1000 ms");

            producer.abortTransaction();
            producer.beginTransaction();
            assertThat(producer.send(SALE).get().offset()).isGreaterThan(1);
        }
    }

    private KafkaProducer<String, String> producer(int timeoutMillis) {
        Map<String, Object> settings = Map.of(
                "bootstrap.servers",
                cluster.bootstrapServers(),
                "transactional.id",
                ID,
                "transaction.timeout.ms",
                timeoutMillis);
        var producer = new KafkaProducer<>(settings, new StringSerializer(), new StringSerializer());
        producer.initTransactions();
        return producer;
    }

    private TransactionDescription describe() throws Exception {
        return admin.describeTransactions(List.of(ID)).description(ID).get();
    }

    private String metrics() throws Exception {
        return Http.get(httpPort, "/metrics").body();
    }
}
