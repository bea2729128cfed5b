package io.rookery.simulator.run;

import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.Uuid;
import io.rookery.protocol.message.Api;
import io.rookery.protocol.message.ShareAcknowledgeRequest;
import io.rookery.protocol.message.ShareFetchRequest;
import io.rookery.protocol.message.ShareFetchResponse;
import io.rookery.protocol.message.ShareGroupHeartbeatRequest;
import io.rookery.protocol.message.ShareGroupHeartbeatResponse;
import io.rookery.protocol.records.RecordBatch;
import io.rookery.queues.state.AcknowledgeType;
import io.rookery.simulator.run.QueueHistory.Delivery;
import io.rookery.simulator.run.QueueHistory.Exchange;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A share consumer with one request under way. It accepts, releases, rejects and renews, and may stall or vanish. */
final class QueueWorker {
    private static final Logger LOG = LoggerFactory.getLogger(QueueWorker.class);
    private static final int VERSION = 2;
    private static final int MAX_WAIT_MILLIS = 1200;
    private static final List<AcknowledgeType> ANSWERS = List.of(
            AcknowledgeType.ACCEPT,
            AcknowledgeType.ACCEPT,
            AcknowledgeType.RELEASE,
            AcknowledgeType.RELEASE,
            AcknowledgeType.REJECT,
            AcknowledgeType.RENEW);

    private final RunContext stage;
    private final SeededChoices choices;
    private final Client client;
    private final QueueHistory history;
    private final BooleanSupplier hurries;
    private final KnownBroker coordinator;
    private final KnownBroker leader;
    // In the order of their offsets.
    private final List<Delivery> held = new ArrayList<>();
    private Uuid topicId = Uuid.ZERO;
    private int life;
    private int broker;
    private int sessionEpoch;
    private boolean stopped;

    QueueWorker(RunContext stage, String name, QueueHistory history, BooleanSupplier hurries) {
        this.stage = stage;
        this.history = history;
        this.hurries = hurries;
        choices = stage.choices();
        client = new Client(stage, name);
        coordinator = KnownBroker.toGroup(client, QueueWorkload.GROUP);
        leader = KnownBroker.toLeader(client, RunContext.JOBS);
    }

    void stop() {
        stopped = true;
    }

    void join() {
        var request = new ShareGroupHeartbeatRequest(
                QueueWorkload.GROUP, member(), 0, null, List.of(RunContext.JOBS.topic()));
        client.insist(coordinator, () -> request, 1, ShareGroupHeartbeatResponse::errorCode, response -> {
            client.require(response.errorCode());
            if (response.assignment().topicPartitions().isEmpty()) {
                client.pause(200, this::join);
            } else {
                topicId = response.assignment().topicPartitions().get(0).topicId();
                openSession();
            }
        });
    }

    private void openSession() {
        leader.find(found -> {
            broker = found;
            sessionEpoch = 0;
            fetch(Map.of());
        });
    }

    private void fetch(Map<Delivery, AcknowledgeType> answers) {
        if (stopped) {
            return;
        }
        List<ShareFetchRequest.Acknowledgement> batches = new ArrayList<>();
        answers.forEach((job, type) -> batches.add(
                new ShareFetchRequest.Acknowledgement(job.offset, job.offset, List.of((byte) type.ordinal()))));
        var request = ShareFetchRequest.builder()
                .groupId(QueueWorkload.GROUP)
                .memberId(member())
                .shareSessionEpoch(sessionEpoch++)
                .maxWaitMs(MAX_WAIT_MILLIS)
                .minBytes(1)
                .maxRecords(choices.upTo(10))
                .batchSize(10)
                .shareAcquireMode((byte) choices.between(0, 1))
                .topics(List.of(
                        new ShareFetchRequest.Topic(topicId, List.of(new ShareFetchRequest.Partition(0, batches)))))
                .build();
        Supplier<Exchange> timing = startExchange(answers);
        client.send(broker, request, VERSION, response -> {
            if (response.isEmpty() || !isFine(Api.SHARE_FETCH, response.get().errorCode())) {
                startOver();
                return;
            }
            Exchange exchange = timing.get();
            Optional<ShareFetchResponse.Partition> partition = response.get().responses().stream()
                    .flatMap(topic -> topic.partitions().stream())
                    .findFirst();
            if (!answers.isEmpty()) {
                noteAnswers(answers, partition.orElseThrow().acknowledgeErrorCode(), exchange);
            }
            partition.ifPresent(given -> take(given, exchange));
            if (isFine(
                    Api.SHARE_FETCH,
                    partition.map(ShareFetchResponse.Partition::errorCode).orElse(ErrorCode.NONE))) {
                work();
            } else {
                startOver();
            }
        });
    }

    private void acknowledge(Map<Delivery, AcknowledgeType> answers) {
        List<ShareAcknowledgeRequest.Acknowledgement> batches = new ArrayList<>();
        answers.forEach((job, type) -> batches.add(
                new ShareAcknowledgeRequest.Acknowledgement(job.offset, job.offset, List.of((byte) type.ordinal()))));
        var request = new ShareAcknowledgeRequest(
                QueueWorkload.GROUP,
                member(),
                sessionEpoch++,
                answers.containsValue(AcknowledgeType.RENEW),
                List.of(new ShareAcknowledgeRequest.Topic(
                        topicId, List.of(new ShareAcknowledgeRequest.Partition(0, batches)))));
        Supplier<Exchange> timing = startExchange(answers);
        client.send(broker, request, VERSION, response -> {
            if (response.isEmpty()
                    || !isFine(Api.SHARE_ACKNOWLEDGE, response.get().errorCode())) {
                startOver();
                return;
            }
            noteAnswers(
                    answers,
                    response.get().responses().get(0).partitions().get(0).errorCode(),
                    timing.get());
            work();
        });
    }

    private void take(ShareFetchResponse.Partition answer, Exchange exchange) {
        List<RecordBatch> batches = Batches.take(answer.records());
        for (ShareFetchResponse.Acquired range : answer.acquiredRecords()) {
            LOG.debug("{} gets {} from broker {}", member(), range, broker);
            for (long offset = range.firstOffset(); offset <= range.lastOffset(); offset++) {
                long job = offset;
                if (batches.stream()
                        .noneMatch(batch ->
                                batch.baseOffset() <= job && job <= batch.lastOffset() && batch.hasValidChecksum())) {
                    throw new Violation("%s was given job %d without its record", member(), job);
                }
                held.add(history.noteDelivery(offset, member(), range.deliveryCount(), exchange));
            }
        }
    }

    private void work() {
        if (held.isEmpty()) {
            client.pause(20, () -> fetch(Map.of()));
        } else if (hurries.getAsBoolean()) {
            answer();
        } else if (choices.oneIn(12)) {
            vanish();
        } else {
            client.pause(
                    choices.oneIn(5) ? 2 * QueueHistory.LOCK_MILLIS : choices.upTo(QueueHistory.LOCK_MILLIS),
                    this::answer);
        }
    }

    private void answer() {
        Map<Delivery, AcknowledgeType> answers = new LinkedHashMap<>();
        held.forEach(job -> answers.put(job, hurries.getAsBoolean() ? AcknowledgeType.ACCEPT : choices.pick(ANSWERS)));
        held.clear();
        if (answers.containsValue(AcknowledgeType.RENEW) || choices.oneIn(2)) {
            acknowledge(answers);
        } else {
            fetch(answers);
        }
    }

    private void noteAnswers(Map<Delivery, AcknowledgeType> answers, ErrorCode outcome, Exchange exchange) {
        client.note(Api.SHARE_ACKNOWLEDGE, broker, outcome);
        answers.forEach((job, type) -> {
            LOG.debug("{} has {} for its {} of job {}", member(), outcome, type, job.offset);
            history.noteAnswer(job, type, outcome, exchange);
            if (type == AcknowledgeType.RENEW && outcome == ErrorCode.NONE) {
                held.add(job);
            }
        });
    }

    /** Its successor is another member. The broker may or may not see a connection end. */
    private void vanish() {
        LOG.debug("{} vanishes", member());
        held.clear();
        life++;
        if (choices.oneIn(2)) {
            client.disconnect();
        }
        client.pause(1000, this::join);
    }

    private void startOver() {
        held.clear();
        leader.forget();
        client.backOff(this::openSession);
    }

    private boolean isFine(Api api, ErrorCode code) {
        client.note(api, broker, code);
        return code == ErrorCode.NONE;
    }

    private Supplier<Exchange> startExchange(Map<Delivery, AcknowledgeType> answers) {
        answers.forEach(history::noteSent);
        long sentMillis = stage.simulation().monotonicMillis();
        Optional<?> term = term();
        return () -> new Exchange(
                sentMillis, stage.simulation().monotonicMillis(), term.filter(before -> term.equals(term())));
    }

    /** A broker that restarts has another replica. */
    private Optional<?> term() {
        return stage.machine(broker)
                .replica(RunContext.JOBS)
                .filter(replica -> replica.isLeader())
                .map(replica -> List.of(replica, replica.term()));
    }

    private String member() {
        return client.name() + "." + life;
    }
}
