package io.rookery.console.survey;

import io.rookery.api.metadata.MetadataCache;
import io.rookery.protocol.message.Request;
import io.rookery.protocol.message.Response;
import java.util.Optional;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;

/** Puts questions to brokers, with this broker's rights or with a visitor's. */
public interface ClusterQueries {
    /** Completes on the lane; with nothing if the broker is down, or does not answer in time. */
    <R extends Response> CompletionStage<Optional<R>> ask(int broker, Request<R> request, int version);

    MetadataCache metadata();

    Executor lane();
}
