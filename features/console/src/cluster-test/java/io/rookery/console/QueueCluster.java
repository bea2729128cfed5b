package io.rookery.console;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.Uuid;
import io.rookery.protocol.message.AlterShareGroupOffsetsRequest;
import io.rookery.protocol.message.DeleteRecordsRequest;
import io.rookery.protocol.message.ShareAcknowledgeRequest;
import io.rookery.protocol.message.ShareFetchRequest;
import io.rookery.protocol.message.ShareFetchResponse;
import io.rookery.protocol.records.TestBatches;
import io.rookery.simulator.ConfigClient;
import io.rookery.simulator.ConsoleClient;
import io.rookery.simulator.SimulatedClient;
import io.rookery.simulator.SimulatedCluster;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** The topic "jobs" on broker 2, and the queue "workers", whose dead letters go to broker 1. Broker 1 has the console. */
final class QueueCluster {
    private static final byte REJECT = 3;

    final SimulatedCluster cluster;
    final SimulatedClient operator;
    final ConfigClient configs;
    final TopicPartition jobs;
    final TopicPartition dead;
    private int members;

    QueueCluster() {
        this(configured(new SimulatedCluster(20)).start(1));
    }

    private QueueCluster(SimulatedCluster cluster) {
        this(cluster, cluster.newClient());
    }

    /** Only broker 1 runs yet, so that it gets the internal topics. */
    QueueCluster(SimulatedCluster cluster, SimulatedClient operator) {
        this.cluster = cluster;
        this.operator = operator;
        configs = new ConfigClient(cluster, operator);
        dead = operator.create("dlq.jobs", List.of(1), "errors.deadletterqueue.group.enable=true");
        GroupCommits.commit(cluster, operator, "first", dead, 0);
        start(dead, "first-queue");
        operator.produce(1, dead, SimulatedClient.ALL, "no dead letter");
        cluster.simulation.runFor(12_000);
        cluster.start(2);
        jobs = operator.create("jobs", List.of(2));
        cluster.awaitLeader(jobs, 2);
        configs.alter(
                1,
                "edit group workers set:errors.deadletterqueue.topic.name=dlq.jobs set:errors.deadletterqueue.copy.record.enable=true");
        start(jobs, "workers");
    }

    static SimulatedCluster configured(SimulatedCluster cluster) {
        return cluster.with(1, "rookery.http.console", "write")
                .with("rookery.trace.enable", true)
                .with("rookery.trace.topic.num.partitions", 1)
                .with("rookery.progress.topic.num.partitions", 1)
                .with("offsets.topic.num.partitions", 1)
                .with("offsets.topic.replication.factor", 1);
    }

    void write(int count) {
        String[] entries = IntStream.range(0, count)
                .mapToObj(index -> "<b>" + index + "=v")
                .toArray(String[]::new);
        assertThat(operator.produce(
                        2, jobs, SimulatedClient.ALL, TestBatches.keyed(cluster.simulation.wallMillis(), entries)))
                .startsWith("NONE");
    }

    /** A new member takes so many jobs, and rejects them or keeps them. Returns their offsets. */
    List<Long> take(int count, boolean rejects) {
        Uuid id = cluster.topicId("jobs");
        String member = "member" + members++;
        ShareFetchResponse fetched = operator.call(
                2,
                ShareFetchRequest.builder()
                        .groupId("workers")
                        .memberId(member)
                        .topics(List.of(new ShareFetchRequest.Topic(
                                id, List.of(new ShareFetchRequest.Partition(0, List.of())))))
                        .maxWaitMs(2000)
                        .maxRecords(count)
                        .shareAcquireMode((byte) 1)
                        .build());
        fetched.release();
        List<Long> offsets = fetched.responses().stream()
                .flatMap(topic -> topic.partitions().stream())
                .flatMap(partition -> partition.acquiredRecords().stream())
                .flatMap(range -> LongStream.rangeClosed(range.firstOffset(), range.lastOffset())
                        .boxed())
                .toList();
        if (rejects) {
            var partition = new ShareAcknowledgeRequest.Partition(
                    0,
                    offsets.stream()
                            .map(offset -> new ShareAcknowledgeRequest.Acknowledgement(offset, offset, List.of(REJECT)))
                            .toList());
            operator.call(
                    2,
                    new ShareAcknowledgeRequest(
                            "workers",
                            member,
                            1,
                            false,
                            List.of(new ShareAcknowledgeRequest.Topic(id, List.of(partition)))));
            cluster.simulation.runFor(2000);
        }
        return offsets;
    }

    void trim(long offset) {
        var topic = new DeleteRecordsRequest.Topic("jobs", List.of(new DeleteRecordsRequest.Partition(0, offset)));
        operator.call(2, new DeleteRecordsRequest(List.of(topic), 30_000));
    }

    /** The body of a redrive of all that the page would list. */
    static ObjectNode redriveOf(ConsoleClient console) {
        ObjectNode body = new ObjectMapper()
                .createObjectNode()
                .put("group", "workers")
                .put("skipMissing", false)
                .put("dryRun", false);
        ArrayNode letters = body.putArray("letters");
        for (String cursor = ""; cursor != null; ) {
            JsonNode step = console.post("dead-letters", "{'group':'workers','cursor':'%s'}".formatted(cursor))
                    .json();
            assertThat(step.get("letters").size()).isLessThanOrEqualTo(1000);
            step.get("letters").forEach(listed -> letters.add(listed.get("letter")));
            body.put("topic", step.get("topic").asText())
                    .put("topicId", step.get("topicId").asText());
            cursor = step.get("cursor").textValue();
        }
        return body;
    }

    static JsonNode story(ConsoleClient console, String topic, long offset, int depth) {
        String next = "{'broker':-1,'cursor':'0'}";
        while (true) {
            JsonNode step = console.post(
                            "trace",
                            "{'topic':'%s','partition':0,'offset':%d,'depth':%d,'next':%s}"
                                    .formatted(topic, offset, depth, next))
                    .json();
            if (step.get("next").isNull()) {
                return step;
            }
            next = step.get("next").toString();
        }
    }

    /** The counts of every step. */
    static ArrayNode audit(ConsoleClient console) {
        ArrayNode counts = new ObjectMapper().createArrayNode();
        String state = "'since':-3600000,'remaining':[],'next':{'broker':-1,'cursor':'0'}";
        while (true) {
            JsonNode step = console.post("audit", "{'topic':'jobs','periodMillis':600000,%s}".formatted(state))
                    .json();
            counts.add(step.get("counts"));
            if (step.get("next").isNull()) {
                return counts;
            }
            state = "'since':%s,'remaining':%s,'next':%s"
                    .formatted(step.get("since"), step.at("/counts/remaining"), step.get("next"));
        }
    }

    private void start(TopicPartition id, String queue) {
        var topic = new AlterShareGroupOffsetsRequest.Topic(
                id.topic(), List.of(new AlterShareGroupOffsetsRequest.Partition(0, 0)));
        assertThat(operator.call(1, new AlterShareGroupOffsetsRequest(queue, List.of(topic)))
                        .errorCode())
                .isEqualTo(ErrorCode.NONE);
    }
}
