package io.rookery.replication.follower;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.log.Log;
import io.rookery.protocol.Address;
import io.rookery.protocol.ApiException;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.FetchKey;
import io.rookery.protocol.RequestChannel;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.message.FetchRequest;
import io.rookery.protocol.message.FetchResponse;
import io.rookery.runtime.Scheduler;
import io.rookery.runtime.Stages;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Copies partitions from one leader over one connection, one request at a time. Its channel's loop owns its state. */
final class Fetcher {
    private static final Logger LOG = LoggerFactory.getLogger(Fetcher.class);

    private final Address leader;
    private final RequestChannel channel;
    private final LongSupplier brokerEpoch;
    private final Scheduler scheduler;
    private final FollowerSession session;
    private final RangeRepair rangeRepair;
    private final Backoff backoff;
    private final Map<TopicPartition, Followed> assigned = new HashMap<>();
    // Assigned and not pausing, but yet to enter the session.
    private final List<Followed> ready = new ArrayList<>();
    private boolean busy;
    private volatile boolean closed;

    Fetcher(
            int brokerId,
            FollowerConfig config,
            Address leader,
            RequestChannel channel,
            LongSupplier brokerEpoch,
            Scheduler scheduler) {
        this.leader = leader;
        this.channel = channel;
        this.brokerEpoch = brokerEpoch;
        this.scheduler = scheduler;
        this.session = new FollowerSession(brokerId, config);
        this.rangeRepair = new RangeRepair(brokerId, channel, scheduler.workers());
        this.backoff = new Backoff(config.maxBackoffMillis());
    }

    /** Any thread may call it. The removals come first. */
    void change(List<TopicPartition> removed, List<Followed> added) {
        channel.loop().execute(() -> {
            for (TopicPartition id : removed) {
                assigned.remove(id);
                session.remove(id);
            }
            added.forEach(partition -> assigned.put(partition.replica().id(), partition));
            admit(added);
        });
    }

    void close() {
        closed = true;
        channel.close();
    }

    private void admit(List<Followed> partitions) {
        ready.addAll(partitions);
        if (!busy) {
            fetch();
        }
    }

    private void fetch() {
        if (!ready.isEmpty()) {
            ready.stream().filter(this::isAssigned).forEach(session::add);
            ready.clear();
        }
        busy = !closed && !session.isEmpty();
        if (busy) {
            FetchRequest request = session.nextRequest(brokerEpoch.getAsLong());
            channel.send(request, session.version()).thenCompose(this::receive).whenComplete(this::fetchAgain);
        }
    }

    private void fetchAgain(@Nullable Object done, @Nullable Throwable failure) {
        if (failure == null) {
            backoff.reset();
            fetch();
            return;
        }
        // A failure can come from a worker too.
        channel.loop().execute(() -> {
            if (!closed && backoff.isAboutToPeak()) {
                LOG.warn(
                        "Cannot fetch from the leader at {}, and will keep trying: {}",
                        leader,
                        Stages.cause(failure).toString());
            }
            session.reset();
            scheduler.after(backoff.nextMillis(), () -> channel.loop().execute(this::fetch));
        });
    }

    /** The stage completes on the loop when the next request may go. */
    private CompletionStage<Void> receive(FetchResponse response) {
        if (response.errorCode() != ErrorCode.NONE) {
            throw new ApiException(response.errorCode(), "the leader answered " + response.errorCode());
        }
        session.answered(response);
        List<Delivery> deliveries = new ArrayList<>();
        boolean quick = true;
        for (var topic : response.responses()) {
            for (var answer : topic.partitions()) {
                Followed partition =
                        session.find(new FetchKey(topic.topic(), topic.topicId(), answer.partitionIndex()));
                if (partition != null) {
                    var delivery = new Delivery(partition, answer);
                    deliveries.add(delivery);
                    quick &= delivery.isQuick();
                }
            }
        }
        if (quick) {
            return conclude(deliveries, apply(deliveries, response));
        }
        return CompletableFuture.supplyAsync(() -> apply(deliveries, response), scheduler.workers())
                .thenComposeAsync(outcomes -> conclude(deliveries, outcomes), channel.loop());
    }

    private static List<ErrorCode> apply(List<Delivery> deliveries, FetchResponse response) {
        try {
            List<ErrorCode> outcomes = new ArrayList<>(deliveries.size());
            for (Delivery delivery : deliveries) {
                outcomes.add(delivery.apply());
            }
            return outcomes;
        } finally {
            response.release();
        }
    }

    private CompletionStage<Void> conclude(List<Delivery> deliveries, List<ErrorCode> outcomes) {
        List<CompletionStage<Void>> chores = new ArrayList<>(0);
        List<Followed> outOfRange = new ArrayList<>(0);
        for (int i = 0; i < deliveries.size(); i++) {
            Followed partition = deliveries.get(i).partition();
            ErrorCode outcome = outcomes.get(i);
            Log log = partition.replica().log();
            if (outcome == ErrorCode.NONE) {
                partition.backoff().reset();
                session.moved(partition);
                if (log.isFlushDue()) {
                    // The next fetch is the acknowledgement, so it waits for the flush.
                    chores.add(CompletableFuture.runAsync(log::flush, scheduler.workers()));
                }
            } else if (isAssigned(partition)) {
                pause(partition, outcome);
                if (outcome == ErrorCode.OFFSET_OUT_OF_RANGE) {
                    outOfRange.add(partition);
                }
            }
        }
        if (!outOfRange.isEmpty()) {
            chores.add(rangeRepair.repair(outOfRange));
        }
        return chores.isEmpty() ? completedFuture(null) : Stages.all(chores).thenRunAsync(() -> {}, channel.loop());
    }

    private void pause(Followed partition, ErrorCode error) {
        if (partition.backoff().isAboutToPeak() && !isPassing(error)) {
            LOG.warn(
                    "Cannot copy {} from the leader at {}, and will keep trying: {}",
                    partition.replica().id(),
                    leader,
                    error);
        }
        session.remove(partition.replica().id());
        scheduler.after(
                partition.backoff().nextMillis(), () -> channel.loop().execute(() -> admit(List.of(partition))));
    }

    private boolean isAssigned(Followed partition) {
        return partition.equals(assigned.get(partition.replica().id()));
    }

    /** Whether the error only means that one of the two brokers has yet to hear from the controller. */
    private static boolean isPassing(ErrorCode error) {
        return switch (error) {
            case NOT_LEADER_OR_FOLLOWER,
                    FENCED_LEADER_EPOCH,
                    UNKNOWN_LEADER_EPOCH,
                    UNKNOWN_TOPIC_OR_PARTITION,
                    UNKNOWN_TOPIC_ID,
                    INCONSISTENT_TOPIC_ID -> true;
            default -> false;
        };
    }
}
