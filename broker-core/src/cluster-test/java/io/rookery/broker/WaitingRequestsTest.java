package io.rookery.broker;

import static io.rookery.simulator.SimulatedClient.fetchRequest;
import static io.rookery.simulator.SimulatedClient.position;
import static org.assertj.core.api.Assertions.assertThat;

import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.message.AlterClientQuotasRequest;
import io.rookery.protocol.message.Api;
import io.rookery.protocol.message.ApiVersionsRequest;
import io.rookery.protocol.message.Request;
import io.rookery.protocol.records.TestBatches;
import io.rookery.simulator.SimulatedClient;
import io.rookery.simulator.SimulatedCluster;
import java.util.List;
import org.junit.jupiter.api.Test;

/** What becomes of requests that wait when their connection is throttled, or closes. */
class WaitingRequestsTest {
    private static final int HOUR_MILLIS = 3_600_000;

    private final SimulatedCluster cluster = new SimulatedCluster(9).start(1);
    private final SimulatedClient bystander = cluster.newClient();
    private final TopicPartition orders = bystander.create("orders", List.of(1), "segment.bytes=1000");
    private final SimulatedClient client =
            new SimulatedClient(cluster, cluster.network.transport("leaver", cluster.simulation.newScheduler()));

    @Test
    void waitingFetchesEndWithTheirConnectionThoughARequestFollows() {
        var fetch = fetchRequest(position(orders, 0))
                .minBytes(1)
                .maxWaitMs(HOUR_MILLIS)
                .build();
        send(fetch, 12);
        send(fetch, 12);
        send(ApiVersionsRequest.DEFAULT, 0);
        long before = served(Api.API_VERSIONS);

        hangUp();

        assertThat(served(Api.API_VERSIONS)).isEqualTo(before + 1);
    }

    @Test
    void writesThatWaitForTheDiskAreDroppedAtACloseUnlessTheyWantNoAnswer() {
        String first = "x".repeat(900);
        bystander.produce(1, orders, 1, first);
        cluster.threads(1).diskWorkers().block();
        write(1, "the client sends this again");
        write(0, "sent once");
        send(ApiVersionsRequest.DEFAULT, 0);
        write(1, "and this");
        write(0, "also sent once");

        hangUp();
        cluster.threads(1).diskWorkers().unblock();
        cluster.simulation.runFor(100);

        assertThat(cluster.logOn(1, orders)).containsExactly(first, "sent once", "also sent once");
    }

    @Test
    void aThrottledConnectionIsNotReadAndLosesNoWrite() {
        var everyClient = new AlterClientQuotasRequest.Part("client-id", null);
        var rate = new AlterClientQuotasRequest.Change("producer_byte_rate", 10, false);
        bystander.call(
                1,
                new AlterClientQuotasRequest(
                        List.of(new AlterClientQuotasRequest.Entry(List.of(everyClient), List.of(rate))), false));
        cluster.simulation.runFor(100);
        write(0, "x".repeat(200));
        long before = served(Api.PRODUCE);

        write(0, "second");
        write(0, "third");
        assertThat(served(Api.PRODUCE)).isEqualTo(before);

        client.close();
        cluster.runUntil(() -> served(Api.PRODUCE) == before + 2);
        cluster.simulation.runFor(100);
        assertThat(cluster.logOn(1, orders)).endsWith("second", "third");
    }

    private void write(int acks, String value) {
        send(SimulatedClient.produceRequest(orders, acks, TestBatches.at(cluster.simulation.wallMillis(), value)), 11);
    }

    private void send(Request<?> request, int version) {
        client.send(1, request, version);
        cluster.simulation.runFor(100);
    }

    private void hangUp() {
        client.close();
        cluster.simulation.runFor(100);
    }

    private long served(Api api) {
        return cluster.metrics(1).counters().requests().count(api);
    }
}
