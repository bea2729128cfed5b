package io.rookery.console.http;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.console.metrics.BrokerMetrics;
import io.rookery.console.prometheus.Scraper;
import io.rookery.console.status.HealthChecks;
import io.rookery.console.status.MinimumIsrReader;
import io.rookery.console.status.StatusReporter;
import io.rookery.console.survey.BrokerQueries;
import io.rookery.console.visitor.Visitor;
import io.rookery.console.visitor.VisitorChannels;
import io.rookery.network.http.HttpCall;
import io.rookery.network.http.HttpHandler.Page;
import io.rookery.runtime.Clock;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The routes of the HTTP listener. It answers from before the logs are loaded until after they are closed. */
public final class HttpRoutes {
    static final String METRICS = "/metrics";
    static final String REPORT = "/page/status.json";
    /** Where a page that is open to all sends somebody who wants to log in. */
    static final String LOGIN = "/login";

    private record Running(
            BrokerMetrics metrics, Scraper scraper, StatusReporter reporter, ConsoleApi api, Executor lane) {}

    private volatile boolean healthNamesTopics;
    private volatile @Nullable Running running;
    private volatile boolean stopping;

    /** Anybody can ask the health routes, so they name topics only where names are no secret. */
    public HttpRoutes(boolean healthNamesTopics) {
        this.healthNamesTopics = healthNamesTopics;
    }

    /** Call it once the broker serves. */
    public void started(
            BrokerMetrics metrics, BrokerQueries queries, MinimumIsrReader topics, VisitorChannels channels) {
        Clock clock = metrics.context().environment().clock();
        var reporter =
                new StatusReporter(metrics, queries, topics, new ConsoleLinks(queries, metrics.brokerId(), clock)::all);
        running = new Running(
                metrics,
                new Scraper(metrics, queries, clock),
                reporter,
                new ConsoleApi(channels, reporter),
                queries.lane());
    }

    public void nameTopicsInHealth(boolean named) {
        healthNamesTopics = named;
    }

    public void stopping() {
        stopping = true;
    }

    /** For a call that has been let in. It does not wait. Any thread may complete the stage. */
    public CompletionStage<Page> answer(HttpCall call, Optional<Visitor> visitor) {
        if (call.path().startsWith(ConsoleApi.PREFIX)) {
            return whileRunning(broker -> broker.api().answer(call, visitor));
        }
        return call.method().equals(HttpCall.GET)
                ? get(call.path())
                : completedFuture(
                        Page.text(405, "Nothing can be changed here. Use GET.").with("allow", "GET, HEAD"));
    }

    /** The routes that are the same for everybody. */
    public CompletionStage<Page> get(String path) {
        return switch (path) {
            case "/health/live" -> completedFuture(Page.text(200, "Alive."));
            case "/health/ready" ->
                whileRunning(broker -> completedFuture(health(broker).ready()));
            case "/health/stoppable" ->
                whileRunning(broker -> CompletableFuture.supplyAsync(health(broker)::stoppable, broker.lane()));
            case METRICS -> whileRunning(broker -> broker.scraper().scrape());
            case REPORT -> whileRunning(broker -> broker.reporter().report());
            case LOGIN -> completedFuture(Page.text(303, "You are logged in.").with("location", "./"));
            default ->
                completedFuture(
                        PageFiles.find(path)
                                .orElseGet(
                                        () -> Page.text(
                                                404,
                                                "There is no such page. Try /, /metrics, /health/live, /health/ready or /health/stoppable.")));
        };
    }

    private HealthChecks health(Running broker) {
        return new HealthChecks(broker.metrics(), healthNamesTopics);
    }

    private CompletionStage<Page> whileRunning(Function<Running, CompletionStage<Page>> route) {
        Running broker = running;
        if (broker == null || stopping) {
            return completedFuture(Page.text(503, stopping ? "This broker is stopping." : "This broker is starting."));
        }
        return route.apply(broker);
    }
}
