package io.rookery.queues;

import static io.rookery.queues.ShareScenario.newCluster;
import static io.rookery.queues.ShareScenario.numbered;
import static io.rookery.queues.ShareWorker.ACCEPT;
import static io.rookery.queues.ShareWorker.REJECT;
import static io.rookery.queues.ShareWorker.RELEASE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.message.FetchResponse;
import io.rookery.protocol.message.RedriveShareRecordsRequest;
import io.rookery.protocol.message.RedriveShareRecordsResponse;
import io.rookery.protocol.records.RecordBatch;
import io.rookery.protocol.records.RecordCursor;
import io.rookery.protocol.records.RecordHeader;
import io.rookery.runtime.MemoryDisk;
import io.rookery.simulator.ConfigClient;
import io.rookery.simulator.SimulatedClient;
import io.rookery.simulator.SimulatedCluster;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Dead letters on whole brokers. */
class DeadLetterTest {
    private static final TopicPartition DEAD = new TopicPartition("dlq.jobs", 0);
    private static final String SETTINGS = "/config/groups/workers";
    private static final String ENABLED = "errors.deadletterqueue.group.enable=true";

    private final SimulatedCluster cluster = newCluster();

    @ParameterizedTest
    @CsvSource({"true, a, b", "false, null, null"})
    void aDeadLetterKeepsItsHeadersAndSaysWhereItCameFrom(boolean copies, String first, String second) {
        ShareScenario queue =
                prepare("errors.deadletterqueue.copy.record.enable=" + copies, "share.delivery.count.limit=2");
        queue.client.create(DEAD.topic(), List.of(1, 3, 2), ENABLED);
        queue.write("a trace=7", "b", "fine");
        ShareWorker worker = queue.worker();
        worker.await(3);
        worker.acknowledge(0, 2, REJECT, RELEASE, ACCEPT);
        worker.await(1);
        worker.acknowledge(1, 1, RELEASE);
        cluster.simulation.runFor(1000);

        assertThat(letters(queue))
                .containsExactly(
                        first
                                + " trace=7 topic=jobs partition=0 offset=0 group=workers delivery.count=1 message=A member rejected the record. topic.id="
                                + queue.topicId + " leader.epoch=0",
                        second
                                + " topic=jobs partition=0 offset=1 group=workers delivery.count=2 message=The record reached the delivery limit. topic.id="
                                + queue.topicId + " leader.epoch=0");
        assertThat(queue.describe()).matches(partition -> partition.lag() == 0 && partition.dead() == 2);
    }

    @Test
    void itWaitsVisiblyThroughEveryObstacleAndAFailover() {
        ShareScenario queue = prepare();
        ShareWorker worker = reject(queue, "a trace=7", "b");
        cluster.simulation.runFor(70_000);
        assertThat(queue.describe().deadLetterProblem()).contains("does not exist");
        assertThat(queue.groupMetric("dead_letters_waiting")).isEqualTo(2);
        queue.write("next");
        assertThat(worker.await(1)).containsExactly("next#1");

        queue.client.create(DEAD.topic(), List.of(1, 3, 2));
        cluster.simulation.runFor(6000);
        assertThat(queue.describe().deadLetterProblem()).contains("errors.deadletterqueue.group.enable");
        queue.trim(1);
        queue.killLeader();
        new ConfigClient(cluster).alter(1, "edit topic dlq.jobs set:" + ENABLED);
        assertThat(queue.describe().deadLettersWaiting()).isEqualTo(2);
        cluster.simulation.runFor(2000);

        assertThat(letters(queue))
                .satisfiesExactly(
                        letter -> assertThat(letter)
                                .startsWith("a trace=7 ")
                                .contains("offset=0")
                                .doesNotContain("It has left"),
                        letter -> assertThat(letter).startsWith("b "));
        assertThat(queue.describe().deadLettersWaiting()).isZero();
        assertThat(queue.metric("parked_bytes")).isZero();
    }

    @Test
    void whatFindsNoRoomToParkIsReportedAndStillGetsALetter() {
        ShareScenario queue = prepare();
        ShareWorker worker = queue.worker();
        for (int offset = 0; offset < 3; offset++) {
            queue.write("x".repeat(900_000));
            worker.await(1);
            worker.acknowledge(offset, offset, REJECT);
        }
        cluster.simulation.runFor(1000);
        assertThat(queue.describe().deadLetterProblem()).contains("no room to park");

        queue.trim(3);
        queue.client.create(DEAD.topic(), List.of(1, 3, 2), ENABLED);
        cluster.simulation.runFor(6000);

        assertThat(letters(queue))
                .map(letter -> letter.indexOf(' '))
                .containsExactly(900_000, 900_000, "null".length());
        assertThat(letters(queue).get(2)).contains("It has left its topic");
    }

    @Test
    void whatFindsNoRoomIsReadAgainOnlyOnceThereIsSome() {
        ShareScenario queue = prepare();
        ShareWorker worker = queue.worker();
        for (int offset = 0; offset < 3; offset++) {
            queue.write("x".repeat(offset < 2 ? 900_000 : 950_000));
            worker.await(1);
            worker.acknowledge(offset, offset, REJECT);
        }
        cluster.simulation.runFor(10_000);
        var reads = new AtomicInteger();
        cluster.disk(queue.leader()).failWhen((operation, file) -> {
            if (operation == MemoryDisk.Operation.READ && file.toString().contains("/jobs-0/")) {
                reads.incrementAndGet();
            }
            return false;
        });
        cluster.simulation.runFor(130_000);
        assertThat(reads).hasValue(0);
        assertThat(queue.describe().deadLetterProblem()).contains("no room to park");

        queue.client.create(DEAD.topic(), List.of(1, 3, 2), ENABLED, "max.message.bytes=920000");
        cluster.simulation.runFor(70_000);
        assertThat(queue.describe().deadLetterProblem()).contains("offset 2").doesNotContain("no room to park");
        assertThat(queue.metric("parked_bytes")).isBetween(950_000.0, 951_000.0);
    }

    @Test
    void aRedriveRevivesNoRecordThatHasTakenALostOnesOffset() {
        cluster.start(1, 2, 3);
        var queue = new ShareScenario(
                cluster,
                cluster.newClient(),
                List.of(2, 3),
                "unclean.leader.election.enable=true",
                "min.insync.replicas=1");
        queue.describe();
        cluster.stop(3);
        cluster.awaitIsr(queue.jobs, 2);
        reject(queue, "lost");
        int lostEpoch = queue.describe().leaderEpoch();
        cluster.stop(2);
        cluster.start(3);
        cluster.awaitLeader(queue.jobs, 3);
        cluster.start(2);
        ShareWorker worker = reject(queue, "other");
        int otherEpoch = queue.describe().leaderEpoch();

        assertThat(redrive(queue, lostEpoch).missingOffsets()).containsExactly(0L);
        assertThat(worker.take(1)).isEmpty();
        assertThat(redrive(queue, otherEpoch).missingOffsets()).isEmpty();
        assertThat(worker.await(1)).containsExactly("other#1");
    }

    private static RedriveShareRecordsResponse redrive(ShareScenario queue, int epoch) {
        return queue.client.call(
                queue.leader(),
                new RedriveShareRecordsRequest(ShareWorker.GROUP, queue.topicId, 0, List.of(0L), List.of(epoch), null));
    }

    @Test
    void oneThatIsTooLargeHoldsUpNoOther() {
        ShareScenario queue = prepare();
        queue.client.create(DEAD.topic(), List.of(1, 3, 2), ENABLED, "max.message.bytes=1000");
        reject(queue, "a", "x".repeat(2000), "c");
        cluster.simulation.runFor(10_000);

        assertThat(letters(queue)).map(letter -> letter.charAt(0)).containsExactly('a', 'c');
        assertThat(queue.describe().deadLetterProblem()).contains("offset 1");
        assertThat(queue.metric("dead_letter_failures_total")).isLessThan(12);

        new ConfigClient(cluster).alter(1, "edit topic dlq.jobs set:max.message.bytes=5000");
        cluster.simulation.runFor(6000);
        assertThat(letters(queue)).hasSize(3);
    }

    @Test
    void theTopicIsCreatedIfTheBrokerAllowsItButOnlyUnderThePrefix() {
        cluster.with("errors.deadletterqueue.auto.create.topics.enable", true);
        ShareScenario queue = prepare();
        queue.configure("errors.deadletterqueue.topic.name=payments");
        reject(queue, numbered(1200));
        cluster.simulation.runFor(1000);
        assertThat(queue.describe().deadLetterProblem()).contains("does not start with 'dlq.'");

        queue.configure("errors.deadletterqueue.topic.name=dlq.jobs");
        cluster.simulation.runFor(10_000);

        assertThat(letters(queue)).hasSize(1200).doesNotHaveDuplicates();
    }

    @Test
    void aGroupThatGivesUpItsTopicGivesUpWhatWaits() {
        ShareScenario queue = prepare();
        reject(queue, "a");

        queue.configure("errors.deadletterqueue.topic.name=");
        cluster.simulation.runFor(6000);

        assertThat(queue.describe()).matches(partition -> partition.lag() == 0 && partition.dead() == 1);
    }

    @Test
    void aSettingThatIsMerelyGoneGivesUpNothing() {
        ShareScenario queue = prepare();
        reject(queue, "a");

        cluster.zooKeeper.put(SETTINGS, stored("share.auto.offset.reset", "earliest"));
        queue.configure("share.delivery.count.limit=3");
        cluster.simulation.runFor(6000);

        assertThat(queue.describe().deadLetterProblem()).contains("topic.name is missing");
        queue.client.create(DEAD.topic(), List.of(1, 3, 2), ENABLED);
        queue.configure("errors.deadletterqueue.topic.name=dlq.jobs");
        cluster.simulation.runFor(6000);
        assertThat(letters(queue)).hasSize(1);
    }

    @Test
    void aNameThatCannotBeReadLetsNoRejectedRecordGo() {
        ShareScenario queue = prepare();
        cluster.zooKeeper.put(SETTINGS, stored("errors.deadletterqueue.topic.name", "dlq jobs"));
        queue.configure("share.auto.offset.reset=earliest");

        reject(queue, "a");
        cluster.simulation.runFor(1000);

        assertThat(queue.describe().deadLetterProblem()).contains("topic.name is invalid");
    }

    @Test
    void aBrokerThatStartsWithUnreadableSettingsHandsOutNothingAndKeepsTheBackOff() {
        ShareScenario queue = prepare("rookery.share.retry.backoff.ms=600000");
        queue.write("backs off", "fresh");
        ShareWorker before = queue.worker();
        before.await(1);
        before.acknowledge(0, 0, RELEASE);

        cluster.zooKeeper.put(SETTINGS, "{");
        cluster.stop(3);
        cluster.start(3);
        cluster.awaitIsr(queue.jobs, 1, 2, 3);
        queue.killLeader();
        assertThat(queue.leader()).isEqualTo(3);
        ShareWorker worker = queue.worker();

        assertThat(worker.fetch(worker.request(2, 5000)).records()).isEmpty();
        assertThat(queue.describe().problem()).contains(SETTINGS);

        cluster.zooKeeper.put(SETTINGS, stored("rookery.share.retry.backoff.ms", "600000"));
        queue.configure("errors.deadletterqueue.topic.name=dlq.jobs");
        assertThat(worker.await(1)).containsExactly("fresh#1");
    }

    @ParameterizedTest
    @ValueSource(strings = {"share.auto.offset.reset", "share.isolation.level", "share.delivery.count.limit"})
    void aValueOfALaterReleaseIsNotGuessed(String setting) {
        ShareScenario queue = prepare();
        cluster.zooKeeper.put(SETTINGS, stored(setting, "novel"));
        queue.configure("share.renew.acknowledge.enable=false");
        ShareWorker worker = queue.worker();
        worker.fetch(worker.request(1, 5000));
        queue.write("a");

        assertThat(worker.fetch(worker.request(1, 5000)).records()).isEmpty();
        assertThat(queue.describe().problem()).contains(setting);
    }

    private static String stored(String setting, String value) {
        return "{\"version\":1,\"group\":\"workers\",\"config\":{\"%s\":\"%s\"}}".formatted(setting, value);
    }

    private ShareScenario prepare(String... settings) {
        ShareScenario queue = ShareScenario.on(cluster);
        queue.configure("errors.deadletterqueue.topic.name=dlq.jobs", "errors.deadletterqueue.copy.record.enable=true");
        queue.configure(settings);
        return queue;
    }

    private static ShareWorker reject(ShareScenario queue, String... values) {
        queue.write(values);
        ShareWorker worker = queue.worker();
        worker.await(values.length);
        worker.acknowledge(0, values.length - 1, REJECT);
        return worker;
    }

    /** Each reads as its value and its headers. */
    private List<String> letters(ShareScenario queue) {
        List<String> letters = new ArrayList<>();
        for (var next = lettersFrom(queue, 0); !next.isEmpty(); next = lettersFrom(queue, letters.size())) {
            letters.addAll(next);
        }
        return letters;
    }

    private List<String> lettersFrom(ShareScenario queue, long offset) {
        FetchResponse.Partition answer = SimulatedClient.only(queue.client.fetch(
                cluster.leader(DEAD), SimulatedClient.fetchRequest(SimulatedClient.position(DEAD, offset))));
        ByteBuf copy = Unpooled.buffer();
        answer.records().copyTo(copy);
        answer.release();
        List<String> letters = new ArrayList<>();
        for (RecordBatch batch : RecordBatch.allIn(copy)) {
            try (var records = RecordCursor.open(batch)) {
                while (records.next()) {
                    var letter = new StringBuilder(
                            records.value() == null ? "null" : records.value().toString(UTF_8));
                    RecordHeader.allOf(records)
                            .forEach(header -> letter.append(' ')
                                    .append(header.name().toString(UTF_8).replace("__dlq.errors.", ""))
                                    .append('=')
                                    .append(header.value().toString(UTF_8)));
                    letters.add(letter.toString());
                }
            }
        }
        return letters;
    }
}
