package io.rookery.telemetry;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.api.BrokerContext;
import io.rookery.api.BrokerModule;
import io.rookery.api.config.ConfigResourceType;
import io.rookery.api.metrics.MetricSink;
import io.rookery.api.route.ApiErrors;
import io.rookery.api.route.Caller;
import io.rookery.api.route.Route;
import io.rookery.protocol.ApiException;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.Uuid;
import io.rookery.protocol.message.Api;
import io.rookery.protocol.message.GetTelemetrySubscriptionsRequest;
import io.rookery.protocol.message.GetTelemetrySubscriptionsResponse;
import io.rookery.protocol.message.PushTelemetryRequest;
import io.rookery.protocol.message.PushTelemetryResponse;
import io.rookery.protocol.records.Codec;
import io.rookery.registry.ZnodeCache;
import io.rookery.registry.configs.ClientMetricsStore;
import io.rookery.runtime.Quoting;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Tells clients which metrics to push, and shows what they push among the broker's own. */
public final class TelemetryModule implements BrokerModule {
    private static final Logger LOG = LoggerFactory.getLogger(TelemetryModule.class);

    private final BrokerContext context;
    private final ClientMetricsStore store;
    private final LatestPushes pushes;
    private volatile List<MetricsSubscription> subscriptions = List.of();
    private @Nullable CompletionStage<Void> loaded;

    public TelemetryModule(BrokerContext context) {
        this.context = context;
        store = new ClientMetricsStore(context.registry());
        pushes = new LatestPushes(context.environment().clock());
    }

    @Override
    public List<Route> routes() {
        return List.of(
                Route.of(Api.GET_TELEMETRY_SUBSCRIPTIONS, GetTelemetrySubscriptionsRequest.class)
                        .openToAll()
                        .notAudited()
                        .handledBy(this::subscribe)
                        .behindFeatureSwitch(),
                Route.of(Api.PUSH_TELEMETRY, PushTelemetryRequest.class)
                        .openToAll()
                        .notAudited()
                        .handledBy(this::push)
                        .behindFeatureSwitch());
    }

    @Override
    public List<ConfigResourceType> configResourceTypes() {
        return List.of(new SubscriptionResource.Type(store, context.features()));
    }

    @Override
    public void reportMetrics(MetricSink sink) {
        sink.labelledGauges(
                "rookery_client_telemetry", "The latest value of a metric that a client has pushed.", pushes.series());
        sink.counter(
                "rookery_client_telemetry_dropped", "Pushes of clients' metrics that found no room.", pushes.dropped());
    }

    /** The subscriptions are followed from the first client's question on. */
    private synchronized CompletionStage<Void> load() {
        if (loaded == null) {
            loaded = new ZnodeCache<>(
                            "subscriptions to clients' metrics",
                            store,
                            context.scheduler().workers(),
                            this::adopt)
                    .start();
        }
        return loaded;
    }

    private void adopt(Map<String, Map<String, String>> stored) {
        List<MetricsSubscription> sound = new ArrayList<>();
        stored.forEach((name, configs) -> {
            try {
                sound.add(MetricsSubscription.parse(configs));
            } catch (ApiException malformed) {
                LOG.warn("The subscription {} is passed over: {}", Quoting.quote(name), malformed.getMessage());
            }
        });
        subscriptions = List.copyOf(sound);
    }

    /**
     * The answer never waits for ZooKeeper, since the client's produce requests queue behind it. Until the
     * subscriptions are known, the client is told to ask again soon.
     */
    private CompletionStage<GetTelemetrySubscriptionsResponse> subscribe(
            Caller caller, GetTelemetrySubscriptionsRequest request) {
        Uuid id = request.clientInstanceId().isZero()
                ? Uuid.random(context.environment().random())
                : request.clientInstanceId();
        RequestedMetrics requested = load().toCompletableFuture().isDone()
                ? RequestedMetrics.of(subscriptions, TelemetryClient.of(caller, id))
                : RequestedMetrics.NOT_KNOWN_YET;
        return completedFuture(new GetTelemetrySubscriptionsResponse(
                0,
                ErrorCode.NONE,
                id,
                requested.id(),
                List.of((byte) Codec.GZIP.id()),
                requested.intervalMillis(),
                maxBytes(),
                false,
                requested.prefixes()));
    }

    private CompletionStage<PushTelemetryResponse> push(Caller caller, PushTelemetryRequest request) {
        var client = TelemetryClient.of(caller, request.clientInstanceId());
        load();
        RequestedMetrics requested = RequestedMetrics.of(subscriptions, client);
        if (request.terminating() || request.subscriptionId() != requested.id()) {
            pushes.remove(client);
            return completedFuture(new PushTelemetryResponse(
                    0, request.terminating() ? ErrorCode.NONE : ErrorCode.UNKNOWN_SUBSCRIPTION_ID));
        }
        if (requested.prefixes().isEmpty()) {
            return completedFuture(PushTelemetryResponse.DEFAULT);
        }
        return CompletableFuture.runAsync(
                        () -> pushes.put(
                                client,
                                PushedMetrics.read(request, requested, client, maxBytes()),
                                requested.intervalMillis()),
                        context.scheduler().workers())
                .handle((stored, failure) -> new PushTelemetryResponse(
                        0,
                        failure == null ? ErrorCode.NONE : ApiErrors.of(failure).code()));
    }

    private int maxBytes() {
        return context.settings().get(TelemetrySettings.MAX_BYTES);
    }
}
