package io.rookery.security.quota;

import static io.rookery.protocol.acl.AclOperation.ALTER_CONFIGS;
import static java.util.Objects.requireNonNullElse;
import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.api.route.ApiErrors;
import io.rookery.api.route.AuditEntry;
import io.rookery.api.route.AuthorizedItems;
import io.rookery.api.route.Caller;
import io.rookery.api.route.Handler;
import io.rookery.api.route.Route;
import io.rookery.protocol.ApiError;
import io.rookery.protocol.ApiException;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.message.AlterClientQuotasRequest;
import io.rookery.protocol.message.AlterClientQuotasResponse;
import io.rookery.protocol.message.Api;
import io.rookery.registry.ZnodeCache;
import io.rookery.registry.configs.QuotaEntity;
import io.rookery.registry.configs.QuotaEntity.Name;
import io.rookery.registry.configs.QuotaStore;
import io.rookery.runtime.Quoting;
import io.rookery.runtime.Stages;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletionStage;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Stores quotas, an entity's all or none. They are in force on this broker when it answers. */
record AlterClientQuotasHandler(QuotaStore store, ZnodeCache<QuotaEntity, Map<String, Double>> cache)
        implements Handler<AlterClientQuotasRequest, AlterClientQuotasResponse> {
    /** Rates travel as doubles, and Kafka takes one that is this close to a whole number. */
    private static final double ROUNDING_ERROR = 1e-6;

    private static final List<String> FRACTIONAL = List.of(QuotaStore.REQUEST_PERCENTAGE, QuotaStore.MUTATION_RATE);

    Route route() {
        return Route.of(Api.ALTER_CLIENT_QUOTAS, AlterClientQuotasRequest.class)
                .needsOnCluster(
                        ALTER_CONFIGS,
                        (request, error) -> new AlterClientQuotasResponse(
                                0, AuthorizedItems.each(request.entries(), entry -> result(entry, error))))
                .auditedBy(AlterClientQuotasHandler::audit)
                .handledBy(this);
    }

    @Override
    public CompletionStage<AlterClientQuotasResponse> handle(Caller caller, AlterClientQuotasRequest request) {
        return Stages.all(request.entries().stream()
                        .map(entry -> completedFuture(entry)
                                .thenCompose(asked -> alter(entity(asked), changes(asked), request.validateOnly()))
                                .handle((stored, failure) -> result(entry, ApiErrors.of(failure))))
                        .toList())
                .thenApply(results -> new AlterClientQuotasResponse(0, results));
    }

    public static AlterClientQuotasResponse.Entry result(AlterClientQuotasRequest.Entry entry, ApiError error) {
        return new AlterClientQuotasResponse.Entry(
                error.code(),
                error.message(),
                entry.entity().stream()
                        .map(part -> new AlterClientQuotasResponse.Part(part.entityType(), part.entityName()))
                        .toList());
    }

    private CompletionStage<Void> alter(
            QuotaEntity entity, Map<String, Optional<Double>> changes, boolean validateOnly) {
        return validateOnly || changes.isEmpty()
                ? store.check(entity, changes).thenAccept(valid -> {})
                : store.update(entity, changes).thenCompose(stored -> cache.refresh(List.of(entity)));
    }

    private static QuotaEntity entity(AlterClientQuotasRequest.Entry entry) {
        Map<String, Name> parts = new HashMap<>();
        for (var part : entry.entity()) {
            String type = part.entityType();
            Name name = Name.of(part.entityName());
            if (!EntityTypes.ALL.contains(type)) {
                throw invalid("Rookery has no quotas by " + Quoting.quote(type) + ". Use user, client-id or ip.");
            }
            if (!name.canBeStored()) {
                throw invalid("The name of a " + type + " must not be empty, . or .., which ZooKeeper cannot hold.");
            }
            if (parts.put(type, name) != null) {
                throw invalid("The entity has more than one " + type + ". Send an entry for each.");
            }
        }
        if (parts.isEmpty()) {
            throw invalid("The entity is empty. Name a user, a client-id, both, or an ip.");
        }
        Name address = parts.get(EntityTypes.ADDRESS);
        if (address != null) {
            if (parts.size() > 1
                    || !requireNonNullElse(address.text(), "default").matches("[\\w.:%-]+")) {
                throw invalid("An ip is an IP address or a host name, and goes with no user or client-id.");
            }
            return QuotaEntity.ofAddress(address);
        }
        return new QuotaEntity(
                parts.getOrDefault(EntityTypes.USER, Name.NONE), parts.getOrDefault(EntityTypes.CLIENT_ID, Name.NONE));
    }

    private static Map<String, Optional<Double>> changes(AlterClientQuotasRequest.Entry entry) {
        Map<String, Optional<Double>> changes = new HashMap<>();
        List<String> keys = QuotaStore.keysOf(entity(entry));
        for (var change : entry.ops()) {
            if (!keys.contains(change.key())) {
                throw invalid("This entity has no quota " + Quoting.quote(change.key()) + ". Use one of " + keys + ".");
            }
            if (changes.put(change.key(), change.remove() ? Optional.empty() : Optional.of(value(change))) != null) {
                throw invalid(change.key() + " is changed twice. Name it once.");
            }
        }
        return changes;
    }

    private static double value(AlterClientQuotasRequest.Change change) {
        boolean isWhole = !FRACTIONAL.contains(change.key());
        double most = change.key().equals(QuotaStore.CONNECTION_RATE) ? Integer.MAX_VALUE : Long.MAX_VALUE;
        double whole = Math.rint(change.value());
        double value = isWhole && Math.abs(change.value() - whole) <= ROUNDING_ERROR ? whole : change.value();
        if (!Double.isFinite(value) || value <= 0 || (isWhole && (value != whole || value > most))) {
            throw invalid("%s is %s, but it must be a %s above 0."
                    .formatted(change.key(), value, isWhole ? "whole number" : "number"));
        }
        return value;
    }

    private static ApiException invalid(String message) {
        return new ApiException(ErrorCode.INVALID_REQUEST, message);
    }

    /** The answer is in the request's order. */
    private static Stream<AuditEntry> audit(AlterClientQuotasRequest request, AlterClientQuotasResponse response) {
        return IntStream.range(0, request.validateOnly() ? 0 : request.entries().size())
                .boxed()
                .flatMap(at -> {
                    var entry = request.entries().get(at);
                    boolean isAddress = !part(entry, EntityTypes.ADDRESS).isEmpty();
                    return entry.ops().stream()
                            .map(change -> AuditEntry.of(
                                    response.entries().get(at).errorCode(),
                                    isAddress ? "ip" : "user",
                                    part(entry, isAddress ? "ip" : "user"),
                                    "client-id",
                                    part(entry, "client-id"),
                                    "key",
                                    change.key(),
                                    "value",
                                    change.remove() ? "" : change.value()));
                });
    }

    private static String part(AlterClientQuotasRequest.Entry entry, String type) {
        return entry.entity().stream()
                .filter(part -> part.entityType().equals(type))
                .map(part -> requireNonNullElse(part.entityName(), "<default>"))
                .findFirst()
                .orElse("");
    }
}
