package io.rookery.registry.configs;

import io.rookery.protocol.ErrorCode;
import io.rookery.registry.BatchWriter;
import io.rookery.registry.MalformedZnodeException;
import io.rookery.registry.NoticeWatch;
import io.rookery.registry.Registry;
import io.rookery.registry.ZnodeCache;
import io.rookery.registry.ZnodePaths;
import io.rookery.registry.configs.QuotaEntity.Name;
import io.rookery.runtime.Quoting;
import io.rookery.runtime.Stages;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.CompletionStage;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The quotas of users, client ids and addresses. A user's node also holds its passwords, which are neither read out nor touched. */
public record QuotaStore(Registry registry) implements ZnodeCache.Source<QuotaEntity, Map<String, Double>> {
    public static final String PRODUCE_RATE = "producer_byte_rate";
    public static final String FETCH_RATE = "consumer_byte_rate";
    public static final String REQUEST_PERCENTAGE = "request_percentage";
    public static final String MUTATION_RATE = "controller_mutation_rate";
    public static final String CONNECTION_RATE = "connection_creation_rate";

    private static final Logger LOG = LoggerFactory.getLogger(QuotaStore.class);
    private static final Pattern NUMBER = Pattern.compile("\\s*\\d+(\\.\\d*)?([eE][+-]?\\d+)?\\s*");

    /** The quotas that an entity of its kind can have. */
    public static List<String> keysOf(QuotaEntity entity) {
        return entity.address().isGiven()
                ? List.of(CONNECTION_RATE)
                : List.of(PRODUCE_RATE, FETCH_RATE, REQUEST_PERCENTAGE, MUTATION_RATE);
    }

    @Override
    public CompletionStage<?> watch(NoticeWatch.Listener<QuotaEntity> listener) {
        return new ConfigStore(registry).watch(new ConfigStore.Listener() {
            @Override
            public void changed(List<ConfigEntity> entities) {
                List<QuotaEntity> own = entities.stream()
                        .flatMap(entity -> QuotaEntity.of(entity).stream())
                        .toList();
                if (!own.isEmpty()) {
                    listener.changed(own);
                }
            }

            @Override
            public void anyMayHaveChanged() {
                listener.anyMayHaveChanged();
            }
        });
    }

    @Override
    public CompletionStage<List<QuotaEntity>> keys() {
        return usersAndClients()
                .thenCombine(
                        registry.children(ZnodePaths.ADDRESS_QUOTAS),
                        (clients, addresses) -> Stream.concat(
                                        clients.stream(),
                                        addresses.stream().map(Name::new).map(QuotaEntity::ofAddress))
                                .toList());
    }

    private CompletionStage<List<QuotaEntity>> usersAndClients() {
        return registry.children(ZnodePaths.CONFIGS + "/" + QuotaEntity.USERS).thenCompose(names -> {
            List<Name> users = names.stream().map(Name::new).toList();
            return Stages.all(Stream.concat(Stream.of(Name.NONE), users.stream())
                            .map(this::clientsOf)
                            .toList())
                    .thenApply(clients -> Stream.concat(
                                    users.stream().map(user -> new QuotaEntity(user, Name.NONE)),
                                    clients.stream().flatMap(List::stream))
                            .toList());
        });
    }

    /** What cannot be understood is reported, and limits nobody. */
    @Override
    public CompletionStage<Optional<Map<String, Double>>> read(QuotaEntity entity) {
        return registry.read(entity.stored().path()).thenApply(node -> {
            try {
                return Optional.of(quotasIn(entity, ConfigStore.parse(node))).filter(quotas -> !quotas.isEmpty());
            } catch (MalformedZnodeException unreadable) {
                LOG.warn("{} Until then, its quotas do not hold.", unreadable.getMessage());
                return Optional.empty();
            }
        });
    }

    /** An empty value removes its quota. */
    public CompletionStage<?> update(QuotaEntity entity, Map<String, Optional<Double>> changes) {
        List<String> parents = entity.user().isGiven() && entity.client().isGiven()
                ? List.of(new QuotaEntity(entity.user(), Name.NONE).stored().path(), clientsFolder(entity.user()))
                : List.of();
        return longNames()
                .update(
                        entity,
                        applying(changes),
                        () -> BatchWriter.unfenced(registry)
                                .createMissing(parents, "")
                                .thenCompose(created ->
                                        new ConfigWriter(registry).update(entity.stored(), applying(changes))));
    }

    /** Fails if the update would be refused for the length of a name. */
    public CompletionStage<?> check(QuotaEntity entity, Map<String, Optional<Double>> changes) {
        return longNames().check(entity, applying(changes));
    }

    private EntityNameLimit longNames() {
        return new EntityNameLimit(registry, ErrorCode.INVALID_REQUEST);
    }

    private static UnaryOperator<Map<String, String>> applying(Map<String, Optional<Double>> changes) {
        return stored -> {
            Map<String, String> next = new TreeMap<>(stored);
            changes.forEach((key, value) -> next.compute(
                    key, (same, old) -> value.map(QuotaStore::spell).orElse(null)));
            return next;
        };
    }

    private CompletionStage<List<QuotaEntity>> clientsOf(Name user) {
        return registry.children(clientsFolder(user))
                .thenApply(names -> names.stream()
                        .map(name -> new QuotaEntity(user, new Name(name)))
                        .toList());
    }

    private static String clientsFolder(Name user) {
        String parent =
                user.isGiven() ? new QuotaEntity(user, Name.NONE).stored().path() : ZnodePaths.CONFIGS;
        return parent + "/" + QuotaEntity.CLIENTS;
    }

    private static Map<String, Double> quotasIn(QuotaEntity entity, Map<String, String> configs) {
        Map<String, Double> quotas = new TreeMap<>();
        configs.forEach((key, text) -> {
            if (!keysOf(entity).contains(key)) {
                return;
            }
            if (NUMBER.matcher(text).matches() && (Double.parseDouble(text) > 0 || key.equals(CONNECTION_RATE))) {
                quotas.put(key, Double.parseDouble(text));
            } else {
                LOG.warn(
                        "Ignoring {}={} of {}: it is no number above 0. Set it again.",
                        key,
                        Quoting.quote(text),
                        Quoting.quote(entity.stored().toString()));
            }
        });
        return Collections.unmodifiableMap(quotas);
    }

    // Kafka reads a byte rate as a long, so a whole number must have no point.
    private static String spell(double value) {
        return value == Math.rint(value) && value <= Long.MAX_VALUE
                ? Long.toString((long) value)
                : Double.toString(value);
    }
}
