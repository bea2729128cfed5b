package io.rookery.console.route;

import io.rookery.network.http.HttpCall;
import java.util.concurrent.CompletionStage;
import java.util.function.BiFunction;
import java.util.function.Function;

/**
 * One view or action. Its handler runs on the console's lane, and its result is sent as JSON.
 *
 * @param name what follows {@code /page/api/} in its address
 * @param mode the least that offers it
 */
public record ConsoleRoute(String method, String name, ConsoleMode mode, Function<Visit, CompletionStage<?>> handler) {
    /** Its arguments are in the query. */
    public static ConsoleRoute view(String name, Function<Visit, CompletionStage<?>> handler) {
        return new ConsoleRoute(HttpCall.GET, name, ConsoleMode.READ, handler);
    }

    /** For arguments that are too long for a query. Each field of the body is required. */
    public static <B> ConsoleRoute view(String name, Class<B> body, BiFunction<Visit, B, CompletionStage<?>> handler) {
        return new ConsoleRoute(HttpCall.POST, name, ConsoleMode.READ, visit -> handler.apply(visit, visit.body(body)));
    }

    /** Each field of the body is required. */
    public static <B> ConsoleRoute action(
            String name, Class<B> body, BiFunction<Visit, B, CompletionStage<?>> handler) {
        return new ConsoleRoute(
                HttpCall.POST, name, ConsoleMode.WRITE, visit -> handler.apply(visit, visit.body(body)));
    }
}
