package io.rookery.console.http;

import static java.util.concurrent.CompletableFuture.completedFuture;

import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.MapperFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.json.JsonMapper;
import io.rookery.console.action.ChangeSettingAction;
import io.rookery.console.action.CreateTopicAction;
import io.rookery.console.action.RedriveAction;
import io.rookery.console.action.SeekGroupAction;
import io.rookery.console.action.SeekQueueAction;
import io.rookery.console.action.WriteRecordAction;
import io.rookery.console.route.ConsoleMode;
import io.rookery.console.route.ConsoleRoute;
import io.rookery.console.route.Visit;
import io.rookery.console.status.StatusReporter;
import io.rookery.console.view.DeadLettersView;
import io.rookery.console.view.DisksView;
import io.rookery.console.view.GroupView;
import io.rookery.console.view.HealingStatusView;
import io.rookery.console.view.OverviewView;
import io.rookery.console.view.ReassignmentsView;
import io.rookery.console.view.RecordListView;
import io.rookery.console.view.RecordView;
import io.rookery.console.view.RoutesView;
import io.rookery.console.view.TopicAuditView;
import io.rookery.console.view.TopicSettingsView;
import io.rookery.console.view.TopicSizesView;
import io.rookery.console.view.TopicView;
import io.rookery.console.view.TraceView;
import io.rookery.console.visitor.ConsoleException;
import io.rookery.console.visitor.Visitor;
import io.rookery.console.visitor.VisitorChannels;
import io.rookery.console.visitor.VisitorClient;
import io.rookery.network.http.HttpCall;
import io.rookery.network.http.HttpHandler.Page;
import io.rookery.protocol.Principal;
import io.rookery.runtime.Stages;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The table of the console's views and actions, and the JSON around them. Any thread may call it. */
final class ConsoleApi {
    static final String PREFIX = "/page/api/";
    static final String SESSION = PREFIX + "session";

    // Each may hold a step's records, or a report on every partition.
    private static final int MAX_RUNNING = 16;

    /** The user is null where nobody logs in. */
    private record PageSession(ConsoleMode mode, @Nullable String user, boolean mayLogIn) {}

    private final ObjectMapper json = JsonMapper.builder()
            .defaultSetterInfo(JsonSetter.Value.construct(Nulls.FAIL, Nulls.FAIL))
            .enable(MapperFeature.ACCEPT_CASE_INSENSITIVE_ENUMS)
            .enable(DeserializationFeature.FAIL_ON_MISSING_CREATOR_PROPERTIES)
            .enable(DeserializationFeature.FAIL_ON_NULL_FOR_PRIMITIVES)
            .disable(DeserializationFeature.ACCEPT_FLOAT_AS_INT)
            .build();
    private final AtomicInteger running = new AtomicInteger();
    private final VisitorChannels channels;
    private final ConsoleMode mode;
    private final Executor scans;
    private final Map<String, ConsoleRoute> routes;

    ConsoleApi(VisitorChannels channels, StatusReporter reporter) {
        this.channels = channels;
        mode = channels.context().settings().get(HttpSettings.CONSOLE);
        scans = channels.context().scheduler().lane("console-scan");
        routes = Stream.of(
                        new OverviewView(reporter).route(),
                        TopicSizesView.route(),
                        TopicView.route(),
                        TopicSettingsView.route(),
                        RecordListView.route(),
                        RecordView.route(),
                        TraceView.route(),
                        TraceView.copiesRoute(),
                        TopicAuditView.route(),
                        RoutesView.route(),
                        GroupView.route(),
                        DeadLettersView.route(),
                        DisksView.route(),
                        ReassignmentsView.route(),
                        HealingStatusView.route(),
                        CreateTopicAction.route(),
                        ChangeSettingAction.route(),
                        WriteRecordAction.route(),
                        SeekGroupAction.planRoute(),
                        SeekGroupAction.route(),
                        SeekQueueAction.planRoute(),
                        SeekQueueAction.route(),
                        RedriveAction.route())
                .collect(Collectors.toUnmodifiableMap(route -> PREFIX + route.name(), route -> route));
    }

    /** There is no visitor if a secured broker has let somebody see its status page without a login. */
    CompletionStage<Page> answer(HttpCall call, Optional<Visitor> visitor) {
        if (call.path().equals(SESSION)) {
            return completedFuture(write(sessionOf(visitor)));
        }
        ConsoleRoute route = routes.get(call.path());
        if (route == null) {
            return refuse(404, "The console has no such view or action.");
        }
        if (mode.compareTo(route.mode()) < 0) {
            return refuse(
                    403,
                    "This needs %s=%s on this broker."
                            .formatted(
                                    HttpSettings.CONSOLE.name(),
                                    route.mode().name().toLowerCase(Locale.ROOT)));
        }
        if (!route.method().equals(call.method())) {
            return completedFuture(Page.text(405, "Use " + route.method() + ".").with("allow", route.method()));
        }
        if (running.incrementAndGet() > MAX_RUNNING) {
            running.decrementAndGet();
            return refuse(429, "The console is busy. Try again.");
        }
        return completedFuture(visitor)
                .thenComposeAsync(
                        known -> route.handler()
                                .apply(new Visit(new VisitorClient(known.orElseThrow(), channels), call, json, scans)),
                        channels.lane())
                .thenApply(this::write)
                .whenComplete((page, failure) -> running.decrementAndGet())
                .exceptionally(ConsoleApi::explain);
    }

    private PageSession sessionOf(Optional<Visitor> visitor) {
        return visitor.map(Visitor::principal)
                .map(principal ->
                        new PageSession(mode, principal.equals(Principal.ANONYMOUS) ? null : principal.name(), false))
                .orElse(new PageSession(ConsoleMode.STATUS, null, mode != ConsoleMode.STATUS));
    }

    private Page write(Object result) {
        try {
            return new Page(200, "application/json", ByteBuffer.wrap(json.writeValueAsBytes(result)));
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    private static Page explain(Throwable failure) {
        if (Stages.cause(failure) instanceof ConsoleException refusal) {
            return Page.text(refusal.status(), String.valueOf(refusal.getMessage()));
        }
        throw new CompletionException(Stages.cause(failure));
    }

    private static CompletionStage<Page> refuse(int status, String reason) {
        return completedFuture(Page.text(status, reason));
    }
}
