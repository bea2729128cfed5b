package io.rookery.broker.produce;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.rookery.api.metadata.InternalTopics;
import io.rookery.api.metrics.BrokerTraffic;
import io.rookery.api.metrics.TopicTraffic;
import io.rookery.api.metrics.TopicTraffic.Flow;
import io.rookery.api.trace.RangeObserver;
import io.rookery.log.producer.ProducerRequirements;
import io.rookery.network.RequestContext;
import io.rookery.protocol.ApiException;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.LeaderAndEpoch;
import io.rookery.protocol.Records;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.Uuid;
import io.rookery.protocol.message.Api;
import io.rookery.protocol.message.ProduceRequest;
import io.rookery.protocol.message.ProduceResponse;
import io.rookery.protocol.records.Codec;
import io.rookery.protocol.records.InflationBudget;
import io.rookery.protocol.records.InvalidRecordsException;
import io.rookery.protocol.records.RecordBatch;
import io.rookery.protocol.records.UpConverter;
import io.rookery.replication.replica.AppendedWrite;
import io.rookery.replication.replica.Replica;
import io.rookery.replication.replica.Replicas;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** One partition's batch in a produce request, and what became of it. */
final class PartitionProduce {
    private static final int FIRST_VERSION_WITH_BATCHES = 3;
    private static final int FIRST_VERSION_WITH_STORAGE_ERROR = 4;
    private static final int FIRST_VERSION_WITH_ZSTD = 7;
    private static final String ADMIN_CLIENT = "__admin_client";

    private final TopicPartition id;
    private final Uuid topicId;
    private final ByteBuf records;
    private ProducerRequirements requirements = ProducerRequirements.CLIENT;
    private int leaderEpoch = LeaderAndEpoch.NO_EPOCH;
    private @Nullable ApiException verificationFailure;
    private @Nullable AppendedWrite write;
    private @Nullable Replica appendedTo;
    // An acks=1 write also waits for this: the proof that it was not appended by a deposed leader.
    private @Nullable CompletableFuture<ErrorCode> confirmation;
    private boolean awaitsFollowers;
    private int recordCount;
    private @Nullable ApiException refusal;

    PartitionProduce(ProduceRequest.Topic topic, ProduceRequest.Partition data) {
        this.id = new TopicPartition(topic.name(), data.index());
        this.topicId = topic.topicId();
        this.records = data.records() instanceof Records.InBuffer inBuffer ? inBuffer.buffer() : Unpooled.EMPTY_BUFFER;
    }

    TopicPartition id() {
        return id;
    }

    RecordBatch batch() {
        return RecordBatch.first(records);
    }

    /** Whether it belongs to a transaction and is valid enough for the coordinator to be asked about it. */
    boolean isTransactional(RequestContext call, ProduceRequest request) {
        try {
            requireAllowed(call, request, batch());
            return batch().isTransactional();
        } catch (ApiException invalid) {
            return false;
        }
    }

    /** Sets what the log must check at the append, which holds only in this leader epoch. */
    void admit(ProducerRequirements verified, int epoch) {
        requirements = verified;
        leaderEpoch = epoch;
    }

    /** Has the append refused when its turn comes. */
    void reject(ApiException reason) {
        verificationFailure = reason;
    }

    boolean isQuick(Replicas replicas, InflationBudget budget) {
        try {
            return !isOld()
                    && budget.take(records)
                    && (records.readableBytes() < RecordBatch.HEADER_BYTES
                            || replicas.get(id).appendsQuickly(records));
        } catch (ApiException refused) {
            return true;
        }
    }

    void onQueued(Replicas replicas) {
        if (!isOld() && records.readableBytes() >= RecordBatch.HEADER_BYTES) {
            replicas.find(id).ifPresent(replica -> replica.onAppendQueued(records));
        }
    }

    /** Whether the append must first roll a segment or open a file. */
    boolean waitsForDisk(Replicas replicas) {
        try {
            // A log cannot tell that for messages of an old format.
            return isOld()
                    || (records.readableBytes() >= RecordBatch.HEADER_BYTES
                            && !replicas.get(id).log().isReadyFor(records));
        } catch (ApiException refused) {
            return false;
        }
    }

    void append(
            RequestContext call,
            ProduceRequest request,
            Replicas replicas,
            RetriableRefusals refusals,
            RangeObserver observer) {
        var batch = RecordBatch.first(records);
        try {
            requireAllowed(call, request, batch);
        } catch (ApiException invalid) {
            refusal = invalid;
            return;
        }
        try {
            Replica replica = replicaIn(replicas, call.version());
            refusals.requireInTurn(call, this::asNamed, batch);
            if (verificationFailure != null) {
                throw verificationFailure;
            }
            ByteBuf current =
                    isOld() ? UpConverter.ofProduced(records, replica.policy().batches()) : records;
            write = replica.append(
                    current,
                    request.acks() == -1,
                    leaderEpoch,
                    requirements.withOnGap(gap -> refusals.requireNoRetryDue(asNamed(), replica, batch, gap)));
            appendedTo = replica;
            confirmation = request.acks() == 1 ? new CompletableFuture<>() : null;
            var stored = RecordBatch.first(current);
            recordCount = stored.count();
            observer.stored(
                    replica.log().topicId(),
                    id.partition(),
                    write.baseOffset(),
                    write.endOffset(),
                    replica.term().epoch(),
                    stored.producerId());
        } catch (ApiException refused) {
            refusal = refused;
            refusals.refused(call, asNamed(), batch, refused);
        }
    }

    private Replica replicaIn(Replicas replicas, int version) {
        if (version < ProduceModule.FIRST_VERSION_BY_ID) {
            return replicas.get(id);
        }
        if (id.topic().isEmpty()) {
            throw new ApiException(ErrorCode.UNKNOWN_TOPIC_ID, "This broker knows no topic with this id.");
        }
        Replica replica = replicas.get(id);
        Uuid stored = replica.log().topicId();
        if (!stored.isZero() && !stored.equals(topicId)) {
            throw new ApiException(ErrorCode.INCONSISTENT_TOPIC_ID, "The log belongs to another topic of this name.");
        }
        return replica;
    }

    /** A batch can be refused while this broker knows no name for its topic's id. */
    private TopicPartition asNamed() {
        return topicId.isZero() ? id : new TopicPartition(topicId.toString(), id.partition());
    }

    private boolean isOld() {
        return records.isReadable(RecordBatch.MIN_BYTES) && batch().isOld();
    }

    private void requireAllowed(RequestContext call, ProduceRequest request, RecordBatch batch) {
        short acks = request.acks();
        if (acks < -1 || acks > 1) {
            throw new ApiException(ErrorCode.INVALID_REQUIRED_ACKS, "acks is " + acks + ". Use 0, 1 or -1.");
        }
        if (InternalTopics.contains(id.topic())
                && !ADMIN_CLIENT.equals(call.header().clientId())) {
            throw new ApiException(
                    ErrorCode.INVALID_TOPIC_EXCEPTION, "Only brokers write to the internal topic " + id.topic() + ".");
        }
        if (call.version() < FIRST_VERSION_WITH_BATCHES && isOld()) {
            return;
        }
        if (records.readableBytes() < RecordBatch.HEADER_BYTES || batch.magic() != RecordBatch.MAGIC) {
            throw new ApiException(
                    ErrorCode.INVALID_RECORD, "Each partition of a request needs one whole batch of format 2.");
        }
        if (batch.codecId() == Codec.ZSTD.id() && call.version() < FIRST_VERSION_WITH_ZSTD) {
            throw new ApiException(
                    ErrorCode.UNSUPPORTED_COMPRESSION_TYPE,
                    "zstd needs version 7 of Produce. Use a newer client or another codec.");
        }
        if (batch.isTransactional() && request.transactionalId() == null) {
            throw new ApiException(
                    ErrorCode.TRANSACTIONAL_ID_AUTHORIZATION_FAILED,
                    "A transactional batch needs a transactional id in its request.");
        }
        if (batch.isTransactional() && (!batch.hasProducer() || batch.isControl())) {
            throw new ApiException(
                    ErrorCode.INVALID_RECORD, "A transactional batch needs a producer id, and may not be a marker.");
        }
    }

    /** Names the bad records only if there is room for them in the answer, and tells how much room is left. */
    int limitFaults(int room) {
        if (!(refusal instanceof InvalidRecordsException invalid)) {
            return room;
        }
        if (room <= 0) {
            refusal = new ApiException(invalid.code(), String.valueOf(invalid.getMessage()));
        }
        return room - invalid.faults().size();
    }

    boolean wasAppended() {
        return write != null;
    }

    /** Counts the outcome of {@link #append}, while the request still has its bytes. */
    void count(BrokerTraffic traffic) {
        TopicTraffic topic = traffic.of(id.topic());
        if (refusal != null) {
            topic.failed(Api.PRODUCE, refusal.code());
        } else {
            topic.add(Flow.BYTES_IN, records.readableBytes());
            topic.add(Flow.RECORDS_IN, recordCount);
        }
    }

    /** Null if there is nothing to wait for. */
    @Nullable
    CompletableFuture<ErrorCode> unfinished() {
        return write == null || write.outcome().isDone() ? null : write.outcome();
    }

    /** Completes when a leader that doubts its fitness may acknowledge the write by itself after all. */
    CompletableFuture<?> hold() {
        return appendedTo == null
                ? CompletableFuture.completedFuture(null)
                : appendedTo.leaderAcks().hold();
    }

    /** An impaired leader is about to hand over, so a write must reach its successor first. Returns whether so. */
    boolean awaitFollowersIfImpaired() {
        awaitsFollowers = appendedTo != null && appendedTo.isImpaired();
        return awaitsFollowers;
    }

    /** For a moment at which the broker is sure of its roles. */
    void confirmAsLeader() {
        if (confirmation == null || appendedTo == null || write == null) {
            return;
        }
        if (awaitsFollowers) {
            appendedTo.completeWhenCopied(write, confirmation);
        } else {
            confirmation.complete(appendedTo.hasLedSince(write) ? ErrorCode.NONE : ErrorCode.NOT_LEADER_OR_FOLLOWER);
        }
    }

    /** The stage completes once the write is confirmed or refuted, in this way or the other. */
    CompletableFuture<?> confirmByFollowers() {
        if (confirmation == null || appendedTo == null || write == null) {
            return CompletableFuture.completedFuture(null);
        }
        appendedTo.completeWhenReplicated(write, confirmation);
        return confirmation;
    }

    void stopWaiting() {
        if (confirmation != null) {
            confirmation.complete(ErrorCode.REQUEST_TIMED_OUT);
        }
    }

    Optional<String> describeRefusal() {
        return Optional.ofNullable(refusal)
                .map(refused -> refused.code() + " for partition " + id.partition() + ": " + refused.getMessage());
    }

    /** A write that is still waiting is answered as timed out. It stays in the log, and may yet be replicated. */
    ProduceResponse.Partition answer(int version, Replicas replicas) {
        var answer = ProduceResponse.Partition.builder().index(id.partition()).baseOffset(-1);
        ErrorCode error = ErrorCode.UNKNOWN_SERVER_ERROR;
        if (write != null) {
            error = write.outcome().getNow(ErrorCode.REQUEST_TIMED_OUT);
            if (error == ErrorCode.NONE && confirmation != null) {
                error = confirmation.getNow(ErrorCode.REQUEST_TIMED_OUT);
            }
            answer.baseOffset(write.baseOffset())
                    .logAppendTimeMs(write.appendTimeMillis())
                    .logStartOffset(write.logStartOffset());
        } else if (refusal != null) {
            // A producer names no leader epoch, so it knows only one error for a change of leader.
            error = switch (refusal.code()) {
                case FENCED_LEADER_EPOCH, UNKNOWN_LEADER_EPOCH -> ErrorCode.NOT_LEADER_OR_FOLLOWER;
                default -> refusal.code();
            };
            answer.errorMessage(refusal.getMessage());
        }
        if (refusal instanceof InvalidRecordsException invalid) {
            answer.recordErrors(invalid.faults().stream()
                    .map(fault -> new ProduceResponse.RecordError(fault.index(), fault.message()))
                    .toList());
        }
        if (error != ErrorCode.NONE) {
            LeaderAndEpoch hint = replicas.leaderHint(id, error);
            boolean tooNew = error == ErrorCode.KAFKA_STORAGE_ERROR && version < FIRST_VERSION_WITH_STORAGE_ERROR;
            answer.errorCode(tooNew ? ErrorCode.NOT_LEADER_OR_FOLLOWER : error)
                    .currentLeader(new ProduceResponse.Leader(hint.leader(), hint.epoch()));
        }
        return answer.build();
    }
}
