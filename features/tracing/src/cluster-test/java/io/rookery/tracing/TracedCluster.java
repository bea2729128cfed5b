package io.rookery.tracing;

import static io.rookery.simulator.SimulatedClient.ALL;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.rookery.api.trace.ClientIdentity;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.Uuid;
import io.rookery.protocol.message.AddPartitionsToTxnRequest;
import io.rookery.protocol.message.AuditTopicRequest;
import io.rookery.protocol.message.AuditTopicResponse;
import io.rookery.protocol.message.AuditTopicResponse.GroupPeriod;
import io.rookery.protocol.message.AuditTopicResponse.Period;
import io.rookery.protocol.message.DeleteRecordsRequest;
import io.rookery.protocol.message.EndTxnRequest;
import io.rookery.protocol.message.FetchResponse;
import io.rookery.protocol.message.FindCoordinatorRequest;
import io.rookery.protocol.message.InitProducerIdRequest;
import io.rookery.protocol.message.OffsetCommitRequest;
import io.rookery.protocol.message.ProduceRequest;
import io.rookery.protocol.message.SearchRecordsRequest;
import io.rookery.protocol.message.SearchRecordsResponse;
import io.rookery.protocol.message.TraceRecordRequest;
import io.rookery.protocol.message.TraceRecordResponse;
import io.rookery.protocol.records.BatchBuilder;
import io.rookery.protocol.records.Codec;
import io.rookery.protocol.records.Compression;
import io.rookery.protocol.records.RecordBatch;
import io.rookery.protocol.records.TestBatches;
import io.rookery.simulator.SimulatedClient;
import io.rookery.simulator.SimulatedCluster;
import io.rookery.tracing.audit.AuditTotals;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Three brokers with the trace on, and the topic "orders" of one partition, which the groups' coordinator does not lead. */
final class TracedCluster {
    static final TopicPartition OFFSETS = new TopicPartition("__consumer_offsets", 0);
    static final TopicPartition NOTES = new TopicPartition("__rookery_trace", 0);
    private static final String TRANSACTION = "sales";

    final SimulatedCluster cluster;
    final SimulatedClient admin;
    final TopicPartition orders;
    private long producerId = -1;
    private int sequence;

    TracedCluster(String... topicSettings) {
        this(configured(new SimulatedCluster(20)).start(1, 2, 3), null, topicSettings);
    }

    TracedCluster(SimulatedCluster cluster, SimulatedClient operator, String... topicSettings) {
        this.cluster = cluster;
        admin = operator == null ? cluster.newClient() : operator;
        admin.call(1, new FindCoordinatorRequest("any", (byte) 0, List.of()), 3);
        cluster.runUntil(() -> cluster.leader(OFFSETS) > 0);
        List<Integer> replicas = cluster.running().stream()
                .sorted(Comparator.comparing(broker -> broker == coordinator()))
                .toList();
        orders = admin.create("orders", replicas, topicSettings);
        cluster.awaitLeader(orders, replicas.get(0));
        pass(1000);
    }

    static SimulatedCluster configured(SimulatedCluster cluster) {
        return cluster.with("rookery.trace.enable", true)
                .with("rookery.trace.topic.num.partitions", 1)
                .with("rookery.progress.topic.num.partitions", 1)
                .with("offsets.topic.num.partitions", 1)
                .with("transaction.state.log.num.partitions", 1)
                .with("group.initial.rebalance.delay.ms", 0)
                .with("auto.leader.rebalance.enable", false)
                .with("log.initial.task.delay.ms", 0)
                .with("log.retention.check.interval.ms", 5000);
    }

    int leader() {
        return cluster.leader(orders);
    }

    int coordinator() {
        return cluster.leader(OFFSETS);
    }

    long now() {
        return cluster.simulation.wallMillis();
    }

    void pass(long millis) {
        cluster.simulation.runFor(millis);
    }

    /** Ends the interval, and lets its notes be written. */
    void settle() {
        pass(12_000);
    }

    void kill(int broker) {
        cluster.kill(broker);
        cluster.runUntil(() ->
                Stream.of(orders, OFFSETS).map(cluster::leader).allMatch(leader -> leader > 0 && leader != broker));
        pass(2000);
    }

    SimulatedClient client(String clientId) {
        return cluster.newClient().named(clientId);
    }

    /** Each in a batch of its own, with a key such as "k7". */
    void write(SimulatedClient by, int from, int to) {
        IntStream.range(from, to).forEach(number -> write(by, TestBatches.keyed(now(), "k" + number + "=v")));
    }

    void write(SimulatedClient by, ByteBuf batch) {
        assertThat(by.produce(leader(), orders, ALL, batch)).startsWith("NONE");
    }

    /** Takes one offset more than it has keys. */
    void transact(SimulatedClient by, boolean commits, String... keys) {
        var states = new TopicPartition("__transaction_state", 0);
        if (producerId < 0) {
            by.call(leader(), new FindCoordinatorRequest(TRANSACTION, (byte) 1, List.of()), 3);
            cluster.runUntil(() -> cluster.leader(states) > 0);
            pass(1000);
            producerId = by.call(
                            cluster.leader(states), new InitProducerIdRequest(TRANSACTION, 600_000, -1, (short) -1))
                    .producerId();
        }
        var topics = List.of(new AddPartitionsToTxnRequest.Topic("orders", List.of(0)));
        by.call(
                cluster.leader(states),
                new AddPartitionsToTxnRequest(List.of(), TRANSACTION, producerId, (short) 0, topics),
                3);
        var batch = new BatchBuilder(Compression.of(Codec.NONE))
                .producer(producerId, (short) 0, sequence)
                .transactional();
        Stream.of(keys)
                .forEach(key -> batch.add(now(), Unpooled.copiedBuffer(key, UTF_8), Unpooled.copiedBuffer("v", UTF_8)));
        sequence += keys.length;
        ProduceRequest request = SimulatedClient.produceRequest(orders, ALL, batch.build()).toBuilder()
                .transactionalId(TRANSACTION)
                .build();
        assertThat(SimulatedClient.only(by.call(leader(), request, 9)).errorCode())
                .isEqualTo(ErrorCode.NONE);
        assertThat(by.call(cluster.leader(states), new EndTxnRequest(TRANSACTION, producerId, (short) 0, commits), 3)
                        .errorCode())
                .isEqualTo(ErrorCode.NONE);
        pass(300);
    }

    /** One batch at a time, from one offset until another is reached. */
    void fetch(SimulatedClient by, long from, long to) {
        for (long next = from; next < to; ) {
            FetchResponse.Partition answer = fetchOne(by, next);
            assertThat(answer.errorCode()).isEqualTo(ErrorCode.NONE);
            ByteBuf bytes = Unpooled.buffer();
            answer.records().copyTo(bytes);
            answer.release();
            next = RecordBatch.first(bytes).lastOffset() + 1;
        }
    }

    FetchResponse.Partition fetchOne(SimulatedClient by, long offset) {
        return SimulatedClient.only(by.fetch(
                leader(),
                SimulatedClient.fetchRequest(SimulatedClient.position(orders, offset))
                        .maxBytes(1)));
    }

    /** As a consumer that assigns its own partitions. */
    void commit(SimulatedClient by, String group, long offset) {
        commit(by, OffsetCommitRequest.builder().groupId(group), offset);
    }

    void commit(SimulatedClient by, OffsetCommitRequest.Builder request, long offset) {
        var partition =
                OffsetCommitRequest.Partition.builder().committedOffset(offset).build();
        request.topics(List.of(new OffsetCommitRequest.Topic("orders", Uuid.ZERO, List.of(partition))));
        assertThat(by.call(coordinator(), request.build())
                        .topics()
                        .get(0)
                        .partitions()
                        .get(0)
                        .errorCode())
                .isEqualTo(ErrorCode.NONE);
        pass(5);
    }

    void read(SimulatedClient by, String group, long from, long to) {
        fetch(by, from, to);
        commit(by, group, to);
    }

    void reset(String group, long offset) {
        commit(client(ClientIdentity.SEEK_CLIENT_ID), group, offset);
    }

    void trim(long offset) {
        var topic = new DeleteRecordsRequest.Topic("orders", List.of(new DeleteRecordsRequest.Partition(0, offset)));
        assertThat(admin.call(leader(), new DeleteRecordsRequest(List.of(topic), 30_000))
                        .topics()
                        .get(0)
                        .partitions()
                        .get(0)
                        .lowWatermark())
                .isEqualTo(offset);
    }

    AuditTopicResponse audit() {
        return audit(admin, now() - 86_400_000);
    }

    AuditTopicResponse audit(SimulatedClient by, long sinceMillis) {
        var totals = new AuditTotals();
        var request = new AuditTopicRequest("orders", null, sinceMillis, 600_000, null, 0);
        for (int broker = coordinator(); broker >= 0; ) {
            AuditTopicResponse step = by.call(broker, request);
            assertThat(step.errorCode()).as(step.errorMessage()).isEqualTo(ErrorCode.NONE);
            totals.add(step);
            request = request.toBuilder()
                    .remaining(step.remaining())
                    .cursor(step.cursor())
                    .build();
            broker = step.nextBroker();
        }
        return totals.answer().build();
    }

    TraceRecordResponse story(long offset) {
        return story(admin, "orders", offset);
    }

    TraceRecordResponse story(SimulatedClient by, String topic, long offset) {
        TraceRecordResponse step =
                TraceRecordResponse.builder().nextBroker(coordinator()).build();
        while (step.nextBroker() >= 0) {
            step = by.call(step.nextBroker(), new TraceRecordRequest(topic, 0, offset, step.cursor()));
            assertThat(step.errorCode()).as(step.errorMessage()).isEqualTo(ErrorCode.NONE);
        }
        return step;
    }

    /** The offsets of all matches. */
    List<Long> search(SearchRecordsRequest.Builder request) {
        List<Long> offsets = new ArrayList<>();
        for (int broker = coordinator(); broker >= 0; ) {
            SearchRecordsResponse step = admin.call(broker, request.build());
            assertThat(step.errorCode()).as(step.errorMessage()).isEqualTo(ErrorCode.NONE);
            step.matches().forEach(match -> offsets.add(match.offset()));
            request.remaining(step.remaining().stream()
                    .map(left -> new SearchRecordsRequest.Stretch(
                            left.partitionIndex(), left.nextOffset(), left.endOffset()))
                    .toList());
            broker = step.nextBroker();
        }
        return offsets;
    }

    List<Long> follow(TraceRecordResponse.Link link) {
        return search(SearchRecordsRequest.builder()
                .topic(link.topic())
                .headers(link.headers())
                .lastHeaders(true)
                .sinceMs(link.sinceMs()));
    }

    /** Each reads as "kind", with the group and the client's id if it has them. */
    static List<String> events(TraceRecordResponse story) {
        return story.events().stream()
                .map(event -> Stream.of(event.kind(), event.group(), event.clientId())
                        .filter(word -> !word.isEmpty())
                        .collect(Collectors.joining(" ")))
                .toList();
    }

    static String stored(AuditTopicResponse audit) {
        List<Period> all = audit.periods();
        return "stored %d aborted %d expired %d"
                .formatted(sum(all, Period::stored), sum(all, Period::aborted), sum(all, Period::expired));
    }

    static String counts(AuditTopicResponse audit, String group) {
        List<GroupPeriod> own = audit.groups().stream()
                .filter(period -> period.group().equals(group))
                .toList();
        return "committed %d again %d skipped %d removed %d unknown %d"
                .formatted(
                        sum(own, GroupPeriod::committed),
                        sum(own, GroupPeriod::readAgain),
                        sum(own, GroupPeriod::skipped),
                        sum(own, GroupPeriod::removed),
                        sum(own, GroupPeriod::unknown));
    }

    static List<String> findings(AuditTopicResponse audit) {
        return audit.findings().stream()
                .map(found -> "%s %s %d-%d (%d)"
                        .formatted(
                                found.group(), found.kind(), found.firstOffset(), found.lastOffset(), found.records()))
                .toList();
    }

    private static <T> long sum(List<T> items, ToLongFunction<T> field) {
        return items.stream().mapToLong(field).sum();
    }
}
