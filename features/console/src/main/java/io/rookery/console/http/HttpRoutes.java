package io.rookery.console.http;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.console.metrics.BrokerMetrics;
import io.rookery.console.prometheus.Scraper;
import io.rookery.console.status.HealthChecks;
import io.rookery.console.status.MinimumIsrReader;
import io.rookery.console.status.StatusReporter;
import io.rookery.console.survey.BrokerQueries;
import io.rookery.network.http.HttpHandler.Page;
import io.rookery.runtime.Environment;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The routes of the HTTP listener. It answers from before the logs are loaded until after they are closed. */
public final class HttpRoutes {
    private record Running(BrokerMetrics metrics, Scraper scraper, StatusReporter reporter, Executor lane) {}

    private volatile boolean healthNamesTopics;
    private volatile @Nullable Running running;
    private volatile boolean stopping;

    /** Anybody can ask the health routes, so they name topics only where names are no secret. */
    public HttpRoutes(boolean healthNamesTopics) {
        this.healthNamesTopics = healthNamesTopics;
    }

    /** Call it once the broker serves. */
    public void started(
            BrokerMetrics metrics, BrokerQueries queries, MinimumIsrReader topics, Environment environment) {
        running = new Running(
                metrics,
                new Scraper(metrics, queries, environment.clock()),
                new StatusReporter(metrics, queries, topics, environment),
                queries.lane());
    }

    public void nameTopicsInHealth(boolean named) {
        healthNamesTopics = named;
    }

    public void stopping() {
        stopping = true;
    }

    /** It does not wait. Any thread may complete the stage. */
    public CompletionStage<Page> get(String path) {
        return switch (path) {
            case "/health/live" -> completedFuture(Page.text(200, "Alive."));
            case "/health/ready" ->
                whileRunning(broker -> completedFuture(health(broker).ready()));
            case "/health/stoppable" ->
                whileRunning(broker -> CompletableFuture.supplyAsync(health(broker)::stoppable, broker.lane()));
            case "/metrics" -> whileRunning(broker -> broker.scraper().scrape());
            case "/page/status.json" -> whileRunning(broker -> broker.reporter().report());
            case "/" -> file("index.html", "text/html");
            case "/page/status.css" -> file("status.css", "text/css");
            case "/page/icon.svg" -> file("icon.svg", "image/svg+xml");
            case "/page/status.js", "/page/views.js", "/page/parts.js" ->
                file(path.substring("/page/".length()), "text/javascript");
            default ->
                completedFuture(Page.text(
                        404,
                        "There is no such page. Try /, /metrics, /health/live, /health/ready or /health/stoppable."));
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

    private static CompletionStage<Page> file(String name, String type) {
        try (var bytes = requireNonNull(HttpRoutes.class.getResourceAsStream(name))) {
            return completedFuture(new Page(200, type + "; charset=utf-8", ByteBuffer.wrap(bytes.readAllBytes())));
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }
}
