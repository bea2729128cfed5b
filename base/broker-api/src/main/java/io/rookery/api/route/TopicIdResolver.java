package io.rookery.api.route;

import java.util.concurrent.CompletionStage;
import java.util.function.Function;

/** For an API whose later versions name topics by id. Its guard and its handler see names in every version. */
public interface TopicIdResolver<Q, R> {
    /** Has the request served with the names filled in, and gives the answer its ids. */
    CompletionStage<R> resolve(int version, Q request, Function<Q, CompletionStage<R>> byName);
}
