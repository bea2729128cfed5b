package io.rookery.healing.loop;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.api.BrokerContext;
import io.rookery.protocol.Endpoint;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.message.DescribeLogDirsRequest;
import io.rookery.protocol.message.Request;
import io.rookery.protocol.message.Response;
import io.rookery.registry.cluster.LiveBroker;
import io.rookery.runtime.Stages;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentSkipListMap;

/** Asks brokers on connections of their own. On the controller's, a question that waits for a slow disk would hold up a failover. */
public record BrokerQuestions(BrokerContext context) {
    private static final int TIMEOUT_MILLIS = 10_000;
    private static final int DESCRIBE_LOG_DIRS_VERSION = 4;

    /** The answers by broker. One that cannot be reached, hangs up or takes too long is left out. */
    public <R extends Response> CompletionStage<Map<Integer, R>> ask(
            Collection<LiveBroker> brokers, Request<R> question, int version) {
        Map<Integer, R> answers = new ConcurrentSkipListMap<>();
        return Stages.all(brokers.stream()
                        .map(broker -> ask(broker, question, version)
                                .thenAccept(answer -> answer.ifPresent(found -> answers.put(broker.id(), found))))
                        .toList())
                .thenApplyAsync(done -> answers, context.scheduler().workers());
    }

    CompletionStage<DiskFacts> disks(Collection<LiveBroker> brokers) {
        // With the history, the request needs no more rights than every broker has.
        return ask(brokers, new DescribeLogDirsRequest(null, true), DESCRIBE_LOG_DIRS_VERSION)
                .thenApply(answers -> {
                    Map<Integer, List<DiskFacts.Directory>> directories = new TreeMap<>();
                    answers.forEach((broker, answer) -> {
                        if (answer.errorCode() == ErrorCode.NONE) {
                            directories.put(broker, DiskFacts.directoriesIn(answer));
                        }
                    });
                    return new DiskFacts(directories);
                });
    }

    private <R extends Response> CompletionStage<Optional<R>> ask(LiveBroker broker, Request<R> question, int version) {
        Optional<Endpoint> endpoint = broker.info().endpoint(context.settings().interBrokerListener());
        if (endpoint.isEmpty()) {
            return completedFuture(Optional.empty());
        }
        String clientId = "broker-" + context.brokerId() + "-healing";
        return context.otherBrokers().askOnce(endpoint.get().address(), clientId, TIMEOUT_MILLIS, question, version);
    }
}
