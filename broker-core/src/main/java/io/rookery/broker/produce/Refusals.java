package io.rookery.broker.produce;

import io.rookery.network.Call;
import io.rookery.protocol.ApiException;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.records.RecordBatch;
import io.rookery.replication.replica.Replica;
import java.util.HashMap;
import java.util.Map;

/**
 * Keeps a connection's batches in order through retriable errors. Once a batch is refused, those that the client sent
 * behind it are refused too; otherwise they would be stored before its retry.
 */
final class Refusals {
    // A client may name any number of partitions that do not exist.
    private static final int LIMIT = 10_000;

    private record Refusal(
            long requestNumber,
            ErrorCode error,
            long producerId,
            short producerEpoch,
            int sequence,
            boolean wasOvertaken) {}

    private final Map<TopicPartition, Refusal> refusals = new HashMap<>(0);

    /** Throws the earlier batch's error if this one would overtake it. */
    void requireInTurn(Call call, Replica replica, RecordBatch batch) {
        Refusal earlier = refusals.isEmpty() ? null : refusals.get(replica.id());
        if (earlier == null) {
            return;
        }
        if (earlier.requestNumber() >= call.repliesSent()) {
            throw new Overtaking(earlier.error());
        }
        // A log takes any first sequence from a producer that it does not know, and would then refuse the retry for
        // good.
        if (continues(earlier, batch) && !replica.log().knowsProducer(batch.producerId())) {
            // A client resends its oldest batch first. If this one comes again, the earlier is stored elsewhere.
            int oldest = earlier.wasOvertaken() ? earlier.sequence() : batch.baseSequence();
            refusals.put(
                    replica.id(),
                    new Refusal(
                            earlier.requestNumber(),
                            earlier.error(),
                            batch.producerId(),
                            batch.producerEpoch(),
                            oldest,
                            true));
            throw new Overtaking(earlier.error());
        }
        refusals.remove(replica.id());
    }

    void refused(Call call, TopicPartition id, RecordBatch batch, ApiException refusal) {
        // A batch refused only for its place starts no new wait, or a steady pipeline might never get through.
        if (!refusal.code().isRetriable() || refusal instanceof Overtaking) {
            return;
        }
        Refusal earlier = refusals.get(id);
        if (earlier != null || refusals.size() < LIMIT) {
            int sequence = earlier != null && continues(earlier, batch) ? earlier.sequence() : batch.baseSequence();
            refusals.put(
                    id,
                    new Refusal(
                            call.number(), refusal.code(), batch.producerId(), batch.producerEpoch(), sequence, false));
        }
    }

    private static boolean continues(Refusal earlier, RecordBatch batch) {
        return batch.hasProducer()
                && batch.producerId() == earlier.producerId()
                && batch.producerEpoch() == earlier.producerEpoch()
                && batch.baseSequence() > earlier.sequence();
    }

    private static final class Overtaking extends ApiException {
        private static final long serialVersionUID = 1;

        Overtaking(ErrorCode code) {
            super(code, "An earlier batch for this partition was refused. Send them again in order.");
        }
    }
}
