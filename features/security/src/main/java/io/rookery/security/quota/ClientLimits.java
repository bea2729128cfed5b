package io.rookery.security.quota;

import io.rookery.api.plugin.QuotaCallback;
import io.rookery.registry.configs.QuotaEntity;
import io.rookery.registry.configs.QuotaEntity.Name;
import io.rookery.registry.configs.QuotaStore;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The quotas that hold for one user with one client id, each null if there is none. */
record ClientLimits(
        @Nullable QuotaLimit produce,
        @Nullable QuotaLimit fetch,
        @Nullable QuotaLimit time,
        @Nullable QuotaLimit mutations) {
    static final ClientLimits NONE = new ClientLimits(null, null, null, null);

    static ClientLimits of(Map<QuotaEntity, Map<String, Double>> stored, String user, String clientId) {
        Name client = clientId.isEmpty() ? Name.DEFAULT : Name.of(clientId);
        // The most particular entity comes first, and the user counts for more than the client id.
        List<QuotaEntity> candidates = Stream.of(Name.of(user), Name.DEFAULT, Name.NONE)
                .flatMap(userPart -> Stream.of(client, Name.DEFAULT, Name.NONE)
                        .map(clientPart -> new QuotaEntity(userPart, clientPart)))
                .toList();
        Function<String, @Nullable QuotaLimit> first = key -> {
            for (QuotaEntity entity : candidates) {
                Double value = stored.getOrDefault(entity, Map.of()).get(key);
                if (value != null) {
                    return new QuotaLimit(
                            new QuotaLimit.Account(
                                    key,
                                    entity.user().isGiven() ? user : "",
                                    entity.client().isGiven() ? clientId : ""),
                            value);
                }
            }
            return null;
        };
        return new ClientLimits(
                first.apply(QuotaStore.PRODUCE_RATE),
                first.apply(QuotaStore.FETCH_RATE),
                first.apply(QuotaStore.REQUEST_PERCENTAGE),
                first.apply(QuotaStore.MUTATION_RATE));
    }

    /** A callback's account stands where a client id would, since clients can choose it just as freely. */
    static ClientLimits of(Map<String, QuotaCallback.Limit> given) {
        Function<String, @Nullable QuotaLimit> limit = key -> {
            QuotaCallback.Limit found = given.get(key);
            return found == null
                    ? null
                    : new QuotaLimit(new QuotaLimit.Account(key, "", found.account()), found.perSecond());
        };
        return new ClientLimits(
                limit.apply(QuotaStore.PRODUCE_RATE),
                limit.apply(QuotaStore.FETCH_RATE),
                limit.apply(QuotaStore.REQUEST_PERCENTAGE),
                limit.apply(QuotaStore.MUTATION_RATE));
    }

    boolean isEmpty() {
        return produce == null && fetch == null && time == null && mutations == null;
    }
}
