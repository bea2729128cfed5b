package io.rookery.console;

import static io.rookery.simulator.SimulatedClient.ALL;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.rookery.api.metrics.RequestMetrics;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.Principal;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.message.AlterClientQuotasRequest;
import io.rookery.protocol.message.Api;
import io.rookery.protocol.message.ProduceRequest;
import io.rookery.protocol.message.WriteTxnMarkersRequest;
import io.rookery.protocol.records.BatchBuilder;
import io.rookery.protocol.records.Codec;
import io.rookery.protocol.records.Compression;
import io.rookery.protocol.records.RecordHeader;
import io.rookery.protocol.records.TestBatches;
import io.rookery.simulator.ConsoleClient;
import io.rookery.simulator.ControllerClient;
import io.rookery.simulator.SimulatedClient;
import io.rookery.simulator.SimulatedCluster;
import io.rookery.simulator.StorageClient;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The console is broker 1's. Partition 0 is led by broker 1, and so on. */
class RecordScanTest {
    private final SimulatedCluster cluster = new SimulatedCluster(3)
            .with(1, "rookery.http.console", "read")
            .with("min.insync.replicas", 1)
            .start(1, 2, 3);
    private final SimulatedClient client = cluster.newClient();
    private final ControllerClient controller = new ControllerClient(client, 1);
    private final ConsoleClient console = new ConsoleClient(cluster, 1);
    private final long now = cluster.simulation.wallMillis();

    @BeforeEach
    void createTopic() {
        controller.create(ControllerClient.topic("orders", "0=1", "1=2", "2=3"));
        cluster.simulation.runFor(100);
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2})
    void everyRecordComesOnceAndInOrderWhateverTheSizesOfTheBatches(int seed) {
        var random = new Random(seed);
        List<String> written = new ArrayList<>();
        for (int batches = 0; batches < 40; batches++) {
            var batch = new BatchBuilder(Compression.of(random.nextBoolean() ? Codec.NONE : Codec.GZIP));
            boolean isLarge = random.nextInt(5) == 0;
            for (int left = isLarge ? 1 : 1 + random.nextInt(120); left > 0; left--) {
                String value = "<" + written.size() + ">";
                batch.add(now + written.size(), utf8("k".repeat(isLarge ? 900_000 : 1)), utf8(value));
                written.add(value);
            }
            write(random.nextInt(4) % 3, batch.build());
        }
        List<String> newestFirst = new ArrayList<>(written);
        Collections.reverse(newestFirst);
        Predicate<String> hasSeven = value -> value.contains("7>");

        assertThat(scan("oldest").all()).isEqualTo(written);
        assertThat(scan("newest").all()).isEqualTo(newestFirst);
        assertThat(scan("oldest").first(70)).isEqualTo(written.subList(0, 70));
        assertThat(scan("newest").first(70)).isEqualTo(newestFirst.subList(0, 70));
        assertThat(scan("time").with("at", now + 500).first(5)).isEqualTo(written.subList(500, 505));
        assertThat(scan("oldest").with("text", "7>").all())
                .isEqualTo(written.stream().filter(hasSeven).toList());
        assertThat(scan("newest").with("text", "7>").all())
                .isEqualTo(newestFirst.stream().filter(hasSeven).toList());
    }

    @Test
    void aPartitionKeepsItsOrderWhateverItsTimestamps() {
        write(1, TestBatches.at(now + 50, "a"));
        write(1, TestBatches.at(now - 50, "b"));
        write(1, TestBatches.at(now, "c"));

        assertThat(scan("oldest").all()).containsExactly("a", "b", "c");
        assertThat(scan("newest").all()).containsExactly("c", "b", "a");
        assertThat(scan("offset").with("at", 1).with("partition", 1).all()).containsExactly("b", "c");
        assertThat(scan("offset").with("at", 9).all()).isEmpty();
    }

    @Test
    void aSearchGoesInBoundedStepsAndNothingRunsBetweenThem() {
        write(1, TestBatches.keyed(now, "order-4711=found"));
        for (int count = 0; count < 20; count++) {
            write(1, TestBatches.at(now, "x".repeat(900_000)));
        }
        PageScan search = scan("newest").with("key", "order-4711");

        search.step();
        RequestMetrics leader = cluster.metrics(2).counters().requests();
        long asked = leader.count(Api.VISITOR_ENVELOPE);
        cluster.simulation.runFor(60_000);

        assertThat(leader.count(Api.VISITOR_ENVELOPE)).isPositive().isEqualTo(asked);
        assertThat(search.all()).containsExactly("found");
        assertThat(search.steps)
                .allMatch(step -> step.get("passed").asInt() <= 5)
                .hasSizeLessThan(12);
        assertThat(search.steps.stream()
                        .mapToInt(step -> step.get("passed").asInt())
                        .sum())
                .isEqualTo(21);
    }

    @Test
    void batchesThatInflateAreReadAFewAtATime() {
        ByteBuf zeros = Unpooled.buffer().writeZero(12 << 20);
        ByteBuf batch = new BatchBuilder(Compression.of(Codec.ZSTD))
                .add(now, null, zeros)
                .build();
        for (int count = 0; count < 7; count++) {
            write(0, batch.copy());
        }
        PageScan search = scan("oldest").with("key", "none");

        assertThat(search.all()).isEmpty();
        assertThat(search.steps).extracting(step -> step.get("passed").asInt()).containsExactly(3, 3, 1);
    }

    @Test
    void aLargeValueIsCutInAListAndWholeOnItsOwn() {
        String value = "a" + "\u00e4".repeat(450_000);
        write(
                2,
                new BatchBuilder(Compression.of(Codec.NONE))
                        .add(
                                now,
                                Unpooled.wrappedBuffer(new byte[] {0, -1}),
                                utf8(value),
                                List.of(RecordHeader.of("h", "<b>")))
                        .build());

        JsonNode listed = scan("newest").step().at("/records/0");
        JsonNode whole = console.get("record", "topic", "orders", "partition", 2, "offset", 0)
                .json();

        assertThat(listed.at("/value/data").asText()).isEqualTo(value.substring(0, 150));
        assertThat(listed.at("/value/cut").asBoolean()).isTrue();
        assertThat(listed.get("key")).hasToString("{\"size\":2,\"hex\":true,\"data\":\"00ff\",\"cut\":false}");
        assertThat(whole.at("/value/data").asText()).isEqualTo(value);
        assertThat(whole.at("/headers/0/value/data").asText()).isEqualTo("<b>");
        assertThat(scan("newest").with("header", "h=<b>").all()).hasSize(1);
        assertThat(console.get("record", "topic", "orders", "partition", 2, "offset", 7)
                        .status())
                .isEqualTo(404);
        assertThat(console.get("record", "topic", "orders", "partition", 9, "offset", 0)
                        .status())
                .isEqualTo(404);
    }

    @Test
    void abortedRecordsAreMarkedAndThoseOfAnOpenTransactionAreLeftOut() {
        cluster.with(4, "transaction.partition.verification.enable", false).start(4);
        TopicPartition pay = client.create("pay", List.of(4));
        cluster.simulation.runFor(100);
        writeInTransaction(pay, TestBatches.transactional(7, 0, 0, "k=aborted"));
        writeInTransaction(pay, TestBatches.transactional(8, 0, 0, "k=beside it"));
        end(7, false);
        end(8, true);
        writeInTransaction(pay, TestBatches.transactional(7, 0, 1, "k=again"));
        end(7, true);
        writeInTransaction(pay, TestBatches.transactional(9, 0, 0, "k=open"));
        client.produce(4, pay, ALL, "behind it");

        for (String from : List.of("oldest", "newest")) {
            PageScan scan = new PageScan(console, "pay", from).with("wanted", 1);
            scan.all();
            assertThat(scan.records)
                    .extracting(record -> record.at("/value/data").asText() + " "
                            + record.get("transaction").asText())
                    .containsExactlyInAnyOrder("aborted ABORTED", "beside it COMMITTED", "again COMMITTED");
            assertThat(scan.steps.get(0).get("undecided").asInt()).isEqualTo(2);
        }
        assertThat(console.get("record", "topic", "pay", "partition", 0, "offset", 0)
                        .text())
                .contains("ABORTED");
        assertThat(List.of(2, 6))
                .allMatch(offset -> console.get("record", "topic", "pay", "partition", 0, "offset", offset)
                                .status()
                        == 404);
    }

    @Test
    void expiredRecordsArePassedInBothDirections() {
        TopicPartition offers = client.create("offers", List.of(2), "rookery.record.ttl.enable=true");
        for (int index = 0; index < 6; index++) {
            var batch = new BatchBuilder(Compression.of(Codec.NONE));
            for (int record = 0; record < 40; record++) {
                boolean lasts = record == 7 && index % 3 == 1;
                batch.add(
                        now,
                        null,
                        utf8("in " + index),
                        lasts ? List.of() : List.of(RecordHeader.of("rookery-ttl-ms", "1000")));
            }
            client.produce(2, offers, ALL, batch.build());
        }
        cluster.simulation.runFor(2000);

        for (String from : List.of("oldest", "newest")) {
            var scan = new PageScan(console, "offers", from);
            assertThat(scan.all()).containsExactlyInAnyOrder("in 1", "in 4");
            assertThat(scan.steps).allMatch(step -> step.get("problems").isEmpty());
        }
    }

    @Test
    void aLiveScanGetsEachNewRecordAndSaysWhatItPassesOver() {
        write(0, TestBatches.at(now, numbers(30)));
        PageScan live = scan("live");
        assertThat(valuesOf(live.step())).containsExactly("24", "25", "26", "27", "28", "29");
        assertThat(valuesOf(live.step())).isEmpty();

        controller.grow(ControllerClient.growth("orders", 4, "1"));
        cluster.simulation.runFor(100);
        write(2, TestBatches.at(now, "new"));
        write(3, TestBatches.at(now, "in a new partition"));
        assertThat(valuesOf(live.step())).containsExactlyInAnyOrder("new", "in a new partition");

        write(1, TestBatches.at(now, numbers(80)));
        JsonNode flood = live.step();
        assertThat(valuesOf(flood)).hasSize(50).endsWith("79");
        assertThat(flood.get("skipped").asInt()).isEqualTo(30);
    }

    @Test
    void aPartitionThatCannotBeReadIsNamedAndALiveScanTakesItUpAgain() {
        IntStream.range(0, 3).forEach(partition -> write(partition, TestBatches.at(now, "in " + partition)));
        PageScan live = scan("live");
        live.step();
        cluster.stop(3);

        PageScan partial = scan("newest");
        assertThat(partial.all()).containsExactlyInAnyOrder("in 0", "in 1");
        assertThat(partial.steps.get(0).at("/problems/0/partitions")).hasToString("[2]");
        assertThat(live.step().at("/problems/0/partitions")).hasToString("[2]");

        cluster.start(3);
        cluster.awaitLeader(new TopicPartition("orders", 2), 3);
        write(2, TestBatches.at(now, "back"));
        assertThat(valuesOf(live.step())).containsExactly("back");
    }

    @Test
    void aScanMovesPastWhatIsDeletedUnderItButNotIntoAnotherTopic() {
        Stream.of(numbers(10)).forEach(value -> write(1, TestBatches.at(now, value)));
        PageScan scan = scan("oldest").with("wanted", 2);
        PageScan other = scan("oldest").with("wanted", 2);
        scan.step();
        other.step();

        new StorageClient(cluster).trim(2, new TopicPartition("orders", 1), 8);
        assertThat(scan.all()).containsExactly("0", "1", "8", "9");

        controller.delete("orders");
        createTopic();
        assertThat(other.attempt().toString()).startsWith("409").contains("created again");
    }

    @Test
    void aTopicOfManyPartitionsIsReadSomeAtATime() {
        controller.create(ControllerClient.topic("wide", 510, 1));
        cluster.simulation.runFor(1000);
        for (int partition = 0; partition < 510; partition++) {
            var id = new TopicPartition("wide", partition);
            client.produce(cluster.leader(id), id, 1, TestBatches.at(now + partition, "old", "p" + partition));
        }
        PageScan scan = new PageScan(console, "wide", "newest");

        assertThat(scan.first(4)).containsExactly("p509", "old", "p508", "old");
        assertThat(scan.steps)
                .allMatch(step -> step.get("records").size() <= 500)
                .hasSizeLessThan(5);
    }

    @Test
    void aQuotaSlowsAScan() {
        var quota = new AlterClientQuotasRequest.Entry(
                List.of(new AlterClientQuotasRequest.Part("user", "ann")),
                List.of(new AlterClientQuotasRequest.Change("consumer_byte_rate", 10_000, false)));
        client.call(1, new AlterClientQuotasRequest(List.of(quota), false));
        cluster.simulation.runFor(100);
        write(1, TestBatches.at(now, "x".repeat(200_000)));

        assertThat(scan("oldest").step().get("pauseMillis").asInt()).isZero();
        assertThat(new PageScan(console.as(Principal.user("ann"), "browser"), "orders", "oldest")
                        .step()
                        .get("pauseMillis")
                        .asInt())
                .isGreaterThan(5000);
    }

    @ParameterizedTest
    @CsvSource({
        "topic, missing, 404 Cannot show topic 'missing'",
        "partition, 3, 422 There is no partition 3",
        "at, -1, 422 An offset or a time",
        "from, sideways, 422 The field 'from'",
        "cursor, nonsense, 409"
    })
    void aBadRequestIsExplained(String field, String value, String answer) {
        assertThat(scan("oldest").with(field, value).attempt().toString()).startsWith(answer);
    }

    @ParameterizedTest
    @ValueSource(strings = {" 0,0,1", " 0,0,1,0,0", " 0,-1,1,1,0", " 0,0,1,1,?", " zzzzzzzz,0,1,1,0"})
    void aDamagedCursorIsRefused(String spans) {
        String id = console.get("topic", "topic", "orders").json().get("id").asText();

        assertThat(scan("oldest").with("cursor", id + spans).attempt().toString())
                .startsWith("422 The cursor");
    }

    private PageScan scan(String from) {
        return new PageScan(console, "orders", from);
    }

    private void write(int partition, ByteBuf batch) {
        assertThat(client.produce(partition % 3 + 1, new TopicPartition("orders", partition), ALL, batch))
                .startsWith("NONE");
    }

    private void writeInTransaction(TopicPartition id, ByteBuf batch) {
        ProduceRequest request = SimulatedClient.produceRequest(id, ALL, batch).toBuilder()
                .transactionalId("payer")
                .build();
        assertThat(SimulatedClient.only(client.call(4, request, 11)).errorCode())
                .isEqualTo(ErrorCode.NONE);
    }

    private void end(long producer, boolean commits) {
        var marker = WriteTxnMarkersRequest.Marker.builder()
                .producerId(producer)
                .transactionResult(commits)
                .topics(List.of(new WriteTxnMarkersRequest.Topic("pay", List.of(0))));
        client.call(4, new WriteTxnMarkersRequest(List.of(marker.build())), 1);
    }

    private static List<String> valuesOf(JsonNode step) {
        return PageScan.values(step.get("records").valueStream());
    }

    private static String[] numbers(int count) {
        return IntStream.range(0, count).mapToObj(String::valueOf).toArray(String[]::new);
    }

    private static ByteBuf utf8(String text) {
        return Unpooled.wrappedBuffer(text.getBytes(UTF_8));
    }
}
