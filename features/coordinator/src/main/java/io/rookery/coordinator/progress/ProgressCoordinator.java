package io.rookery.coordinator.progress;

import io.rookery.api.coordinator.LeadershipListener;
import io.rookery.api.coordinator.PartitionLog;
import io.rookery.api.metadata.InternalTopics;
import io.rookery.coordinator.shard.Shards;
import io.rookery.coordinator.shard.StateTopic;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.Uuid;
import io.rookery.protocol.message.AccessProgressRequest.Call;
import io.rookery.protocol.message.AccessProgressResponse.Answer;
import io.rookery.protocol.records.Codec;
import io.rookery.protocol.records.Compression;
import io.rookery.runtime.Environment;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.function.IntFunction;
import java.util.function.Predicate;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Serves the owners whose partition of the progress topic this broker leads. Any thread may call. */
final class ProgressCoordinator {
    private static final Logger LOG = LoggerFactory.getLogger(ProgressCoordinator.class);
    private static final int LOAD_CHUNK_BYTES = 1 << 20;

    private final ProgressMemory memory;
    private final Shards<ProgressShard> shards;
    private final Executor workers;

    ProgressCoordinator(
            IntFunction<PartitionLog> logs, long maxBytes, Predicate<Uuid> isTopicDeleted, Environment environment) {
        var shared = new ProgressMemory(maxBytes, environment.clock());
        memory = shared;
        workers = environment.scheduler().workers();
        shards = new Shards<>(
                new StateTopic<ProgressReplay.Contents, ProgressShard>(
                        InternalTopics.PROGRESS,
                        LOAD_CHUNK_BYTES,
                        Compression.of(Codec.NONE),
                        ProgressReplay::new,
                        (term, loaded) -> new ProgressShard(term, loaded, shared, isTopicDeleted, environment)),
                logs,
                environment);
    }

    LeadershipListener roles() {
        return shards;
    }

    void countPartitions(int count) {
        shards.countPartitions(count);
    }

    long heapBytes() {
        return memory.taken();
    }

    /** The stage never fails. A call that finds its partition loading waits, and so is served as early as it can be. */
    CompletionStage<Answer> serve(Call call) {
        return shards.<Answer>askOnceLoaded(
                        call.owner(),
                        code -> ProgressMessages.refusal(code, "The broker that was asked does not serve it."),
                        (shard, reply) -> shard.serve(call, reply))
                .exceptionally(fault -> {
                    LOG.error("A call to the progress store failed", fault);
                    return ProgressMessages.refusal(
                            ErrorCode.UNKNOWN_SERVER_ERROR, "See the log of the store's leader.");
                });
    }

    void dropDeletedTopics() {
        workers.execute(() -> shards.all().forEach(shard -> shard.whenLoaded(ProgressShard::dropDeletedTopics)));
    }

    void close() {
        shards.close();
    }
}
