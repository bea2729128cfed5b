package io.rookery.security.quota;

import static io.rookery.protocol.acl.AclOperation.DESCRIBE_CONFIGS;
import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.api.route.ApiErrors;
import io.rookery.api.route.Caller;
import io.rookery.api.route.Handler;
import io.rookery.api.route.Route;
import io.rookery.protocol.ApiError;
import io.rookery.protocol.ApiException;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.message.Api;
import io.rookery.protocol.message.DescribeClientQuotasRequest;
import io.rookery.protocol.message.DescribeClientQuotasResponse;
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
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Lists the quotas that match a filter. It reads ZooKeeper, so every broker shows a change once it is confirmed. */
record DescribeClientQuotasHandler(QuotaStore store)
        implements Handler<DescribeClientQuotasRequest, DescribeClientQuotasResponse> {
    private static final byte EXACT = 0;
    private static final byte DEFAULT = 1;
    private static final byte ANY = 2;

    Route route() {
        return Route.of(Api.DESCRIBE_CLIENT_QUOTAS, DescribeClientQuotasRequest.class)
                .needsOnCluster(
                        DESCRIBE_CONFIGS,
                        (request, error) -> new DescribeClientQuotasResponse(0, error.code(), error.message(), null))
                .notAudited()
                .handledBy(this);
    }

    @Override
    public CompletionStage<DescribeClientQuotasResponse> handle(Caller caller, DescribeClientQuotasRequest request) {
        return completedFuture(request)
                .thenApply(DescribeClientQuotasHandler::filter)
                .thenCompose(filter -> store.keys()
                        .thenCompose(entities -> Stages.all(entities.stream()
                                .filter(filter)
                                .sorted()
                                .map(this::describe)
                                .toList())))
                .handle((entries, failure) -> {
                    ApiError error = ApiErrors.of(failure);
                    return new DescribeClientQuotasResponse(
                            0,
                            error.code(),
                            error.message(),
                            failure == null
                                    ? entries.stream().flatMap(Optional::stream).toList()
                                    : null);
                });
    }

    private static Predicate<QuotaEntity> filter(DescribeClientQuotasRequest request) {
        Map<String, Predicate<Name>> parts = new HashMap<>();
        for (var component : request.components()) {
            String type = component.entityType();
            if (!EntityTypes.ALL.contains(type)) {
                throw new ApiException(
                        type.isEmpty() ? ErrorCode.INVALID_REQUEST : ErrorCode.UNSUPPORTED_VERSION,
                        "There are no quotas by " + Quoting.quote(type) + ". Use user, client-id or ip.");
            }
            if (parts.put(type, matcher(component)) != null) {
                throw new ApiException(ErrorCode.INVALID_REQUEST, "The filter names " + type + " twice. Name it once.");
            }
        }
        if (parts.containsKey(EntityTypes.ADDRESS) && parts.size() > 1) {
            throw new ApiException(
                    ErrorCode.INVALID_REQUEST, "An ip goes with no user or client-id. Ask for them apart.");
        }
        Predicate<Name> unnamed = name -> !request.strict() || !name.isGiven();
        return entity -> parts.getOrDefault(EntityTypes.ADDRESS, unnamed).test(entity.address())
                && parts.getOrDefault(EntityTypes.USER, unnamed).test(entity.user())
                && parts.getOrDefault(EntityTypes.CLIENT_ID, unnamed).test(entity.client());
    }

    private static Predicate<Name> matcher(DescribeClientQuotasRequest.Component component) {
        if (component.matchType() == ANY) {
            return Name::isGiven;
        }
        if (component.matchType() == DEFAULT) {
            return Name.DEFAULT::equals;
        }
        if (component.matchType() != EXACT || component.match() == null) {
            throw new ApiException(
                    ErrorCode.INVALID_REQUEST, "A filter must have match type 0 and a name, or match type 1 or 2.");
        }
        Name wanted = Name.of(component.match());
        return name -> name.isGiven() && name.equals(wanted);
    }

    private CompletionStage<Optional<DescribeClientQuotasResponse.Entry>> describe(QuotaEntity entity) {
        List<DescribeClientQuotasResponse.Part> parts = Stream.of(
                        part(EntityTypes.USER, entity.user()),
                        part(EntityTypes.CLIENT_ID, entity.client()),
                        part(EntityTypes.ADDRESS, entity.address()))
                .flatMap(given -> given)
                .toList();
        return store.read(entity)
                .thenApply(found -> found.map(quotas -> new DescribeClientQuotasResponse.Entry(
                        parts,
                        quotas.entrySet().stream()
                                .map(quota -> new DescribeClientQuotasResponse.Value(quota.getKey(), quota.getValue()))
                                .toList())));
    }

    private static Stream<DescribeClientQuotasResponse.Part> part(String type, Name name) {
        return name.isGiven() ? Stream.of(new DescribeClientQuotasResponse.Part(type, name.text())) : Stream.empty();
    }
}
