package io.rookery.simulator.run;

import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.message.Api;
import io.rookery.protocol.message.ProduceResponse;
import java.util.List;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Troubles one leader of a whole cluster, and checks that a steady writer never waits for longer than is promised. */
final class HandoverDrill {
    private static final Logger LOG = LoggerFactory.getLogger(HandoverDrill.class);
    private static final TopicPartition PARTITION = RunContext.ORDERS.get(0);
    private static final int PROMISED_MILLIS = 5000;
    private static final int POLL_MILLIS = 100;
    private static final int ALL_REPLICAS = -1;

    private final RunContext stage;
    private final Client client;
    private final KnownBroker leader;
    private long lastAckMillis;
    private int written;
    private boolean over;

    HandoverDrill(RunContext stage) {
        this.stage = stage;
        client = new Client(stage, "drill");
        leader = KnownBroker.toLeader(client, PARTITION);
    }

    /** The trouble lasts until the faults that follow have begun. */
    void run() {
        LeaderTrouble trouble = stage.choices().pick(List.of(LeaderTrouble.values()));
        Machine victim = stage.machine(stage.cluster().leader(PARTITION));
        // The new leader of a tiered partition without any record also waits for the progress store, as the manual
        // says.
        boolean writesFirst = stage.tiering().isOn();
        if (writesFirst) {
            write();
            stage.simulation().runUntil(() -> lastAckMillis > 0);
        }
        LOG.info("Drill: {} for broker {}", trouble, victim.id());
        Runnable end = trouble.inflict(stage, victim);
        long start = now();
        lastAckMillis = start;
        if (!writesFirst) {
            write();
        }
        while (lastAckMillis - start < PROMISED_MILLIS) {
            stage.simulation().runFor(POLL_MILLIS);
            if (now() - lastAckMillis > PROMISED_MILLIS) {
                throw new Violation("Writes do not resume after %s for broker %d: %s", trouble, victim.id(), client);
            }
        }
        over = true;
        client.pause(1000, end);
    }

    private void write() {
        leader.find(broker -> {
            List<String> values = List.of("drill:" + written++);
            client.send(
                    broker,
                    Batches.produce(null, ALL_REPLICAS, PARTITION, Batches.of(values)),
                    Batches.PRODUCE_VERSION,
                    response -> {
                        Optional<ProduceResponse.Partition> answer = response.map(Batches::answer);
                        answer.ifPresent(given -> client.note(Api.PRODUCE, broker, given.errorCode()));
                        if (answer.filter(given -> given.errorCode() == ErrorCode.NONE)
                                .isPresent()) {
                            stage.histories()
                                    .of(PARTITION)
                                    .requireCommitted(answer.get().baseOffset(), values);
                            lastAckMillis = now();
                        } else {
                            leader.forget();
                        }
                        if (!over) {
                            client.pause(200, this::write);
                        }
                    });
        });
    }

    private long now() {
        return stage.simulation().monotonicMillis();
    }
}
