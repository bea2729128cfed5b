package io.rookery.tracing.evidence;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.api.BrokerContext;
import io.rookery.api.metadata.ClusterSnapshot;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.LeaderAndEpoch;
import io.rookery.protocol.Uuid;
import io.rookery.protocol.message.CollectTraceNotesRequest;
import io.rookery.protocol.message.CollectTraceNotesResponse;
import io.rookery.protocol.message.ReadTraceNotesRequest;
import io.rookery.protocol.message.ReadTraceNotesResponse;
import io.rookery.protocol.message.Request;
import io.rookery.protocol.message.Response;
import io.rookery.runtime.Stages;
import io.rookery.tracing.note.NoteKey;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.CompletionStage;
import java.util.function.Supplier;

/** Asks the {@link NoteServer} of any broker, once. There is no answer from one that is down, slow or too old. */
public record NotePeers(BrokerContext context, NoteServer local) {
    private static final int TIMEOUT_MILLIS = NoteServer.FLUSH_PATIENCE_MILLIS + 7000;

    /** By broker, from those that have answered. */
    public CompletionStage<Map<Integer, CollectTraceNotesResponse>> collectFromAll(CollectTraceNotesRequest request) {
        List<Integer> brokers = context.metadata().snapshot().brokers().keySet().stream()
                .sorted()
                .toList();
        return Stages.all(brokers.stream()
                        .map(broker -> ask(broker, request, () -> local.collect(request)))
                        .toList())
                .thenApply(answers -> {
                    Map<Integer, CollectTraceNotesResponse> byBroker = new TreeMap<>();
                    for (int index = 0; index < brokers.size(); index++) {
                        int broker = brokers.get(index);
                        answers.get(index)
                                .filter(answer -> answer.errorCode() == ErrorCode.NONE)
                                .ifPresent(answer -> byBroker.put(broker, answer));
                    }
                    return byBroker;
                });
    }

    /** Whether every running broker answers, as one of an earlier release does not. */
    public CompletionStage<Boolean> allTrace() {
        var nothing = new CollectTraceNotesRequest(Uuid.ZERO, List.of(), false, true);
        return Stages.all(context.metadata().snapshot().brokers().keySet().stream()
                        .sorted()
                        .map(broker -> ask(broker, nothing, () -> completedFuture(CollectTraceNotesResponse.DEFAULT)))
                        .toList())
                .thenApply(answers -> answers.stream().allMatch(Optional::isPresent));
    }

    CompletionStage<Optional<ReadTraceNotesResponse>> read(ReadTraceNotesRequest request) {
        ClusterSnapshot cluster = context.metadata().snapshot();
        int leader = NoteServer.partitionOf(NoteKey.of(request.topicId(), request.partitionIndex()), cluster)
                .flatMap(cluster::partition)
                .map(partition -> partition.term().leader())
                .orElse(LeaderAndEpoch.NO_LEADER);
        return ask(leader, request, () -> local.read(request))
                .thenApply(answer -> answer.filter(found -> found.errorCode() == ErrorCode.NONE));
    }

    public <R extends Response> CompletionStage<Optional<R>> ask(
            int broker, Request<R> request, Supplier<CompletionStage<R>> here) {
        if (broker == context.brokerId()) {
            return here.get().thenApply(Optional::of);
        }
        return context.metadata()
                .snapshot()
                .address(broker, context.settings().interBrokerListener())
                .map(address -> context.otherBrokers()
                        .askOnce(address, "broker-" + context.brokerId() + "-trace", TIMEOUT_MILLIS, request, 0))
                .orElseGet(() -> completedFuture(Optional.empty()));
    }
}
