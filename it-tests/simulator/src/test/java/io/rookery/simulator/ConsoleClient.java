package io.rookery.simulator;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.rookery.console.http.HttpRoutes;
import io.rookery.console.visitor.Visitor;
import io.rookery.network.Peer;
import io.rookery.network.http.HttpCall;
import io.rookery.network.http.HttpHandler.Page;
import io.rookery.protocol.Bytes;
import io.rookery.protocol.Principal;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletionStage;

/** Calls the console's views and actions on one broker of a simulated cluster, as the page of a visitor would. */
public record ConsoleClient(SimulatedCluster cluster, HttpRoutes site, Visitor visitor) {
    private static final ObjectMapper JSON = new ObjectMapper();

    /** An answer's status and text. */
    public record Answer(int status, String text) {
        /** Fails unless the call has succeeded. */
        public JsonNode json() {
            assertThat(status).as(text).isEqualTo(200);
            try {
                return JSON.readTree(text);
            } catch (IOException failure) {
                throw new UncheckedIOException(failure);
            }
        }

        @Override
        public String toString() {
            return status + " " + text;
        }
    }

    public ConsoleClient(SimulatedCluster cluster, int broker) {
        this(cluster, new HttpReader(cluster, broker).site(), new Visitor(Principal.ANONYMOUS, "browser"));
    }

    public ConsoleClient as(Principal principal, String host) {
        return new ConsoleClient(cluster, site, new Visitor(principal, host));
    }

    /** The query is names and values in turn. */
    public Answer get(String name, Object... query) {
        Map<String, String> parameters = new HashMap<>();
        for (int index = 0; index < query.length; index += 2) {
            parameters.put(query[index].toString(), query[index + 1].toString());
        }
        return await(start(HttpCall.GET, name, parameters, ""));
    }

    /** Single quotation marks in the JSON stand for double ones. */
    public Answer post(String name, String json) {
        return await(start(HttpCall.POST, name, Map.of(), json.replace('\'', '"')));
    }

    public CompletionStage<Page> start(String method, String name, Map<String, String> query, String body) {
        var call = new HttpCall(
                method,
                "/page/api/" + name,
                query,
                Map.of(),
                Bytes.wrap(body.getBytes(UTF_8)),
                new Peer("HTTP", visitor.host(), Runnable::run),
                false,
                Optional.empty(),
                Optional.empty());
        return site.answer(call, Optional.of(visitor));
    }

    private Answer await(CompletionStage<Page> answer) {
        Page page = cluster.simulation.resultOf(answer);
        return new Answer(
                page.status(), UTF_8.decode(page.body().duplicate()).toString().strip());
    }
}
