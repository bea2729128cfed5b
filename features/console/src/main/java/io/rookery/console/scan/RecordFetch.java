package io.rookery.console.scan;

import static java.util.Objects.requireNonNull;

import io.rookery.console.visitor.ConsoleException;
import io.rookery.console.visitor.VisitorClient;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.Uuid;
import io.rookery.protocol.message.FetchRequest;
import io.rookery.protocol.message.FetchResponse;
import io.rookery.protocol.message.MetadataResponse;
import io.rookery.runtime.Quoting;
import io.rookery.runtime.Stages;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/** One round of read_committed fetches in a topic, with one request to each leader and no wait for new records. */
public final class RecordFetch {
    /** For all leaders together. Each may exceed its share by one batch. */
    static final int MAX_BYTES = 4 << 20;

    private static final int VERSION = 12;
    private static final byte READ_COMMITTED = 1;

    /**
     * What came of one partition.
     *
     * @param problem null unless there is an error
     * @param hadRoom false if other partitions' records may be why it has none
     */
    public record Result(ErrorCode error, @Nullable String problem, FetchResponse.Partition answer, boolean hadRoom) {
        public List<FetchedBatch> batches() {
            return FetchedBatch.allIn(answer);
        }

        static Result failed(ErrorCode error, String problem) {
            return new Result(error, problem, FetchResponse.Partition.DEFAULT, true);
        }
    }

    // Written only on the client's lane, and read once that is over.
    private final Map<Integer, Result> results = new HashMap<>();
    private int throttleMillis;

    private RecordFetch() {}

    /**
     * Fails if the visitor may not read the topic.
     *
     * @param offsets by partition, the most urgent first
     */
    public static CompletionStage<RecordFetch> of(
            VisitorClient client, MetadataResponse.Topic topic, Map<Integer, Long> offsets, int partitionBytes) {
        var fetch = new RecordFetch();
        String name = requireNonNull(topic.name());
        Map<Integer, Integer> leaders = new HashMap<>();
        topic.partitions().forEach(partition -> leaders.put(partition.partitionIndex(), partition.leaderId()));
        Map<Integer, List<FetchRequest.Partition>> byLeader = new TreeMap<>();
        offsets.forEach((partition, offset) -> {
            Integer leader = leaders.get(partition);
            if (leader == null) {
                fetch.results.put(partition, Result.failed(ErrorCode.UNKNOWN_TOPIC_OR_PARTITION, "It does not exist."));
            } else if (leader < 0) {
                fetch.results.put(partition, Result.failed(ErrorCode.LEADER_NOT_AVAILABLE, "There is no leader."));
            } else {
                byLeader.computeIfAbsent(leader, any -> new ArrayList<>())
                        .add(FetchRequest.Partition.builder()
                                .partition(partition)
                                .fetchOffset(offset)
                                .partitionMaxBytes(partitionBytes)
                                .build());
            }
        });
        return Stages.all(byLeader.entrySet().stream()
                        .map(led -> fetch.ask(client, name, led.getKey(), led.getValue(), MAX_BYTES / byLeader.size()))
                        .toList())
                .thenApply(done -> {
                    if (fetch.results.values().stream()
                            .anyMatch(result -> result.error() == ErrorCode.TOPIC_AUTHORIZATION_FAILED)) {
                        throw ConsoleException.of(
                                "read topic " + Quoting.quote(name), ErrorCode.TOPIC_AUTHORIZATION_FAILED, null);
                    }
                    return fetch;
                });
    }

    public Result resultOf(int partition) {
        return results.getOrDefault(
                partition, Result.failed(ErrorCode.UNKNOWN_SERVER_ERROR, "The leader left it out of its answer."));
    }

    /** The pause that the visitor's quota asks for. */
    int throttleMillis() {
        return throttleMillis;
    }

    private CompletionStage<Void> ask(
            VisitorClient client, String topic, int leader, List<FetchRequest.Partition> partitions, int maxBytes) {
        var request = FetchRequest.builder()
                .maxBytes(maxBytes)
                .isolationLevel(READ_COMMITTED)
                .topics(List.of(new FetchRequest.Topic(topic, Uuid.ZERO, partitions)))
                .build();
        return client.send(leader, request, VERSION)
                .thenAccept(this::take)
                .exceptionallyAsync(
                        failure -> {
                            if (!(Stages.cause(failure) instanceof ConsoleException silence)) {
                                throw new CompletionException(Stages.cause(failure));
                            }
                            var result =
                                    Result.failed(ErrorCode.NETWORK_EXCEPTION, String.valueOf(silence.getMessage()));
                            partitions.forEach(asked -> results.put(asked.partition(), result));
                            return null;
                        },
                        client.lane());
    }

    private void take(FetchResponse response) {
        throttleMillis = Math.max(throttleMillis, response.throttleTimeMs());
        List<FetchResponse.Partition> answers = response.responses().stream()
                .flatMap(topic -> topic.partitions().stream())
                .toList();
        // A broker sends at least one batch if any partition has one.
        boolean isEmpty = answers.stream()
                .allMatch(answer -> answer.records() == null || answer.records().sizeInBytes() == 0);
        for (FetchResponse.Partition answer : answers) {
            results.put(
                    answer.partitionIndex(),
                    answer.errorCode() == ErrorCode.NONE
                            ? new Result(ErrorCode.NONE, null, answer, isEmpty)
                            : Result.failed(answer.errorCode(), "The leader answered " + answer.errorCode() + "."));
        }
    }
}
