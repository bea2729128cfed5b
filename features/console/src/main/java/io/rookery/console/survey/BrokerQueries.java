package io.rookery.console.survey;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.api.OtherBrokers;
import io.rookery.api.metadata.MetadataCache;
import io.rookery.protocol.message.Request;
import io.rookery.protocol.message.Response;
import java.util.Optional;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;

/** Puts questions to brokers, each on a connection of its own, so that none stays open while nobody looks. */
public record BrokerQueries(OtherBrokers others, MetadataCache metadata, String listener, Executor lane)
        implements ClusterQueries {
    // Three rounds of questions must fit into the ten seconds that Prometheus gives a scrape.
    private static final int TIMEOUT_MILLIS = 2500;

    @Override
    public <R extends Response> CompletionStage<Optional<R>> ask(int broker, Request<R> request, int version) {
        return metadata.snapshot()
                .address(broker, listener)
                .map(address -> others.askOnce(address, "rookery-status", TIMEOUT_MILLIS, request, version)
                        .thenApplyAsync(answer -> answer, lane))
                .orElseGet(() -> completedFuture(Optional.empty()));
    }
}
