package io.rookery.testkit;

import io.rookery.broker.embedded.LocalBroker;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.message.CreateTopicsRequest;
import io.rookery.protocol.message.CreateTopicsResponse;
import io.rookery.protocol.message.IncrementalAlterConfigsRequest;
import io.rookery.protocol.message.IncrementalAlterConfigsResponse;
import io.rookery.protocol.message.MetadataRequest;
import io.rookery.protocol.message.MetadataResponse;
import io.rookery.protocol.message.Request;
import io.rookery.protocol.message.RequestChannel;
import io.rookery.protocol.message.Response;
import io.rookery.runtime.Stages;
import java.util.List;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;

/** Makes a new cluster's topics and queues as a client would, and waits until no broker can give a stale answer. */
final class TopicSetup implements AutoCloseable {
    private static final int PATIENCE_MILLIS = 60_000;
    private static final int POLL_MILLIS = 5;
    private static final int METADATA_VERSION = 12;
    private static final int CREATE_TOPICS_VERSION = 7;
    private static final int ALTER_CONFIGS_VERSION = 1;

    private final List<RequestChannel> brokers;

    TopicSetup(List<LocalBroker> brokers) {
        this.brokers = brokers.stream()
                .map(broker -> broker.connect("rookery-testkit", PATIENCE_MILLIS))
                .toList();
    }

    void create(List<InitialTopic> topics) {
        int controllerId = awaitEverywhere(List.of()).controllerId();
        if (topics.isEmpty()) {
            return;
        }
        var request = CreateTopicsRequest.builder()
                .topics(topics.stream().map(InitialTopic::toRequest).toList())
                .build();
        for (CreateTopicsResponse.Topic result : ask(brokers.get(controllerId - 1), request, CREATE_TOPICS_VERSION)
                .topics()) {
            if (result.errorCode() != ErrorCode.NONE) {
                throw new IllegalArgumentException("Topic '%s' was refused with %s: %s"
                        .formatted(result.name(), result.errorCode(), result.errorMessage()));
            }
        }
        awaitEverywhere(topics);
    }

    /** A leader reads a group's settings afresh before it hands out the first job, so there is nothing to wait for. */
    void configure(List<InitialQueue> queues, String deadLetterPrefix) {
        for (InitialQueue queue : queues) {
            var request = new IncrementalAlterConfigsRequest(List.of(queue.toRequest(deadLetterPrefix)), false);
            IncrementalAlterConfigsResponse.Result result = ask(brokers.get(0), request, ALTER_CONFIGS_VERSION)
                    .responses()
                    .get(0);
            if (result.errorCode() != ErrorCode.NONE) {
                throw new IllegalArgumentException("Queue '%s' was refused with %s: %s"
                        .formatted(queue.name(), result.errorCode(), result.errorMessage()));
            }
        }
    }

    @Override
    public void close() {
        brokers.forEach(RequestChannel::close);
    }

    /** Returns the answer of the last broker. */
    private MetadataResponse awaitEverywhere(List<InitialTopic> topics) {
        return brokers.stream().map(broker -> awaitOn(broker, topics)).toList().get(brokers.size() - 1);
    }

    private MetadataResponse awaitOn(RequestChannel broker, List<InitialTopic> topics) {
        var request = MetadataRequest.builder()
                .topics(topics.stream()
                        .map(topic -> MetadataRequest.Topic.builder()
                                .name(topic.name())
                                .build())
                        .toList())
                .allowAutoTopicCreation(false)
                .build();
        long start = System.nanoTime();
        while (TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - start) < PATIENCE_MILLIS) {
            MetadataResponse view = ask(broker, request, METADATA_VERSION);
            if (isComplete(view, topics)) {
                return view;
            }
            pause();
        }
        throw new IllegalStateException(
                "The cluster was not ready after " + PATIENCE_MILLIS + " ms. See the log of io.rookery.");
    }

    private boolean isComplete(MetadataResponse view, List<InitialTopic> topics) {
        long led = view.topics().stream()
                .flatMap(topic -> topic.partitions().stream())
                .filter(partition -> partition.leaderId() > 0)
                .count();
        return view.controllerId() > 0
                && view.brokers().size() == brokers.size()
                && led == topics.stream().mapToLong(InitialTopic::partitions).sum();
    }

    private static <R extends Response> R ask(RequestChannel broker, Request<R> request, int version) {
        try {
            return broker.send(request, version).toCompletableFuture().join();
        } catch (CompletionException failure) {
            throw new IllegalStateException("A broker did not answer: " + Stages.cause(failure), failure);
        }
    }

    private static void pause() {
        try {
            Thread.sleep(POLL_MILLIS);
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException("The start of the cluster was interrupted.", interrupted);
        }
    }
}
