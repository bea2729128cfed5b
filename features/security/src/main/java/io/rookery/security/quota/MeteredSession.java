package io.rookery.security.quota;

import static java.util.Objects.requireNonNullElse;

import io.rookery.network.BrokerRequests;
import io.rookery.network.Reply;
import io.rookery.network.RequestContext;
import io.rookery.network.Session;
import io.rookery.protocol.Principal;
import io.rookery.protocol.Records;
import io.rookery.protocol.message.FetchRequest;
import io.rookery.protocol.message.FetchResponse;
import io.rookery.protocol.message.ProduceRequest;
import io.rookery.protocol.message.Request;
import io.rookery.protocol.message.Response;
import io.rookery.protocol.message.ShareFetchRequest;
import io.rookery.protocol.message.ShareFetchResponse;
import io.rookery.runtime.Clock;
import io.rookery.runtime.Environment;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/**
 * Charges a connection's requests to its client's quotas. The request that goes over is served and answered at once,
 * with a throttle time, and the connection is not read for that long.
 */
final class MeteredSession implements Session {
    private record Resolved(
            ClientQuotaManager.Table table, Principal principal, String clientId, ClientLimits limits) {}

    private final Session session;
    private final ClientQuotaManager quotas;
    private final QuotaUsages usages;
    private final Clock clock;
    private final ThrottledChannel throttle;
    private @Nullable Resolved resolved;
    private boolean hasFetched;

    MeteredSession(Session session, ClientQuotaManager quotas, QuotaUsages usages, Environment environment) {
        this.session = session;
        this.quotas = quotas;
        this.usages = usages;
        this.clock = environment.clock();
        this.throttle = new ThrottledChannel(this::serve, () -> quotas.table() != null, environment);
    }

    @Override
    public CompletionStage<Reply> handle(RequestContext call, Request<?> request) {
        if (quotas.table() == null && !throttle.holdsAny()) {
            return session.handle(call, request);
        }
        if (!hasFetched && isFetch(request)) {
            // Otherwise a reader could shake off its pause by connecting again.
            hasFetched = true;
            throttle.extend(usages.charge(limitsOf(call, request).fetch(), 0));
        }
        return throttle.pass(call, request);
    }

    @Override
    public void endWaits(boolean peerClosed) {
        session.endWaits(peerClosed);
        if (peerClosed) {
            throttle.close(false);
        }
    }

    @Override
    public void closed(boolean aborted) {
        throttle.close(aborted);
        session.closed(aborted);
    }

    private CompletionStage<Reply> serve(RequestContext call, Request<?> request) {
        ClientLimits limits = limitsOf(call, request);
        if (limits.isEmpty()) {
            return session.handle(call, request);
        }
        // Charged before the append, so that the writes that are sent behind this one wait.
        long forWriting =
                request instanceof ProduceRequest produce ? usages.charge(limits.produce(), bytesOf(produce)) : 0;
        QuotaLimit reading = isFetch(request) ? limits.fetch() : null;
        long startNanos = clock.monotonicNanos();
        Request<?> allowed = reading == null ? request : capped(request, usages.burst(reading));
        QuotaLimit mutating = limits.mutations();
        CompletionStage<Reply> reply = mutating == null
                ? session.handle(call, allowed)
                : quotas.mutations().serve(mutating, call, allowed, session, this::pause);
        long pause = pause(Math.max(forWriting, usages.chargeTime(limits.time(), clock.monotonicNanos() - startNanos)));
        if (pause > 0) {
            throttle.engage(call);
        } else if (reading == null) {
            return reply;
        }
        return reply.thenApply(
                ready -> ready instanceof Reply.Answer answer ? throttled(call, answer, pause, reading) : ready);
    }

    private Reply throttled(RequestContext call, Reply.Answer answer, long pauseMillis, @Nullable QuotaLimit reading) {
        long forReading = reading == null ? 0 : usages.charge(reading, bytesFetched(answer.response()));
        long millis = Math.max(pauseMillis, pause(forReading));
        if (forReading > 0) {
            call.peer().loop().execute(() -> throttle.engage(call));
        }
        return millis == 0 ? answer : new Reply.Answer(answer.response().throttledFor((int) millis));
    }

    private long pause(long wantedMillis) {
        long millis = Math.min(Integer.MAX_VALUE, wantedMillis);
        if (millis > 0) {
            throttle.extend(millis);
        }
        return millis;
    }

    @SuppressWarnings("ReferenceEquality") // Tables are replaced, never changed.
    private ClientLimits limitsOf(RequestContext call, Request<?> request) {
        ClientQuotaManager.Table table = quotas.table();
        // Slowing a broker would slow the cluster.
        if (table == null || BrokerRequests.needsClusterRights(call, request)) {
            return ClientLimits.NONE;
        }
        if (quotas.callback().isPresent()) {
            return ClientLimits.of(quotas.callback().get().limitsOf(call));
        }
        String clientId = requireNonNullElse(call.header().clientId(), "");
        if (resolved == null
                || resolved.table() != table
                || !resolved.principal().equals(call.principal())
                || !resolved.clientId().equals(clientId)) {
            resolved = new Resolved(
                    table,
                    call.principal(),
                    clientId,
                    ClientLimits.of(table.stored, call.principal().name(), clientId));
        }
        return resolved.limits();
    }

    private static boolean isFetch(Request<?> request) {
        return request instanceof FetchRequest || request instanceof ShareFetchRequest;
    }

    private static Request<?> capped(Request<?> request, int maxBytes) {
        if (request instanceof FetchRequest fetch && fetch.maxBytes() > maxBytes) {
            return fetch.toBuilder().maxBytes(maxBytes).build();
        }
        if (request instanceof ShareFetchRequest fetch && fetch.maxBytes() > maxBytes) {
            return fetch.toBuilder().maxBytes(maxBytes).build();
        }
        return request;
    }

    private static double bytesOf(ProduceRequest request) {
        double bytes = 0;
        for (var topic : request.topicData()) {
            for (var partition : topic.partitionData()) {
                bytes += sizeOf(partition.records());
            }
        }
        return bytes;
    }

    private static double bytesOf(FetchResponse response) {
        double bytes = 0;
        for (var topic : response.responses()) {
            for (var partition : topic.partitions()) {
                bytes += sizeOf(partition.records());
            }
        }
        return bytes;
    }

    private static double bytesFetched(Response response) {
        if (response instanceof ShareFetchResponse shared) {
            return shared.responses().stream()
                    .flatMap(topic -> topic.partitions().stream())
                    .mapToDouble(partition -> sizeOf(partition.records()))
                    .sum();
        }
        return response instanceof FetchResponse fetched ? bytesOf(fetched) : 0;
    }

    private static int sizeOf(@Nullable Records records) {
        return records == null ? 0 : records.sizeInBytes();
    }
}
