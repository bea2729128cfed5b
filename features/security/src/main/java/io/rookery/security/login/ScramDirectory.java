package io.rookery.security.login;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.network.sasl.Scram;
import io.rookery.network.sasl.ScramAccounts;
import io.rookery.network.sasl.ScramCredential;
import io.rookery.network.sasl.ScramUsers;
import io.rookery.network.sasl.UserDeletions;
import io.rookery.protocol.Bytes;
import io.rookery.protocol.Uuid;
import io.rookery.registry.Registry;
import io.rookery.registry.configs.ConfigEntity;
import io.rookery.registry.configs.ConfigStore;
import io.rookery.registry.configs.UserStore;
import io.rookery.runtime.Stages;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.random.RandomGenerator;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The SCRAM users in ZooKeeper, kept in memory so that a login never waits for it. */
final class ScramDirectory implements ConfigStore.Listener {
    private static final Logger LOG = LoggerFactory.getLogger(ScramDirectory.class);

    private final Registry registry;
    private final UserStore store;
    private final Map<Scram, Map<String, ScramCredential>> credentials = new EnumMap<>(Scram.class);
    private final Map<Scram, ScramUsers> users = new ConcurrentHashMap<>();
    private final Map<Scram, UserDeletions> deletions = new ConcurrentHashMap<>();
    private Bytes decoySecret = Bytes.EMPTY;
    // Readings take turns, so that an older one cannot undo a newer. Only they touch the credentials.
    private CompletionStage<?> lastReading = completedFuture(null);

    ScramDirectory(Registry registry) {
        this.registry = registry;
        this.store = new UserStore(registry);
    }

    /** Completes once all users are known. Nobody may log in before that. */
    CompletionStage<?> start(RandomGenerator random) {
        return store.decoySecret(Uuid.random(random).toString())
                .thenCompose(secret -> {
                    decoySecret = Bytes.wrap(secret.getBytes(UTF_8));
                    return new ConfigStore(registry).watch(this);
                })
                .thenCompose(watching -> inTurn(this::readAll));
    }

    ScramAccounts users(Scram scram) {
        return requireNonNull(users.get(scram));
    }

    private UserDeletions deletions(Scram scram) {
        return deletions.computeIfAbsent(scram, first -> new UserDeletions());
    }

    @Override
    public void changed(List<ConfigEntity> entities) {
        List<String> names = entities.stream()
                .flatMap(entity -> UserStore.userOf(entity).stream())
                .toList();
        if (!names.isEmpty()) {
            inTurn(() -> read(names, Set.copyOf(names)::contains));
        }
    }

    @Override
    public void anyMayHaveChanged() {
        inTurn(this::readAll);
    }

    private synchronized CompletionStage<?> inTurn(Supplier<CompletionStage<?>> reading) {
        CompletionStage<?> next = lastReading.thenCompose(done -> reading.get());
        lastReading = next.exceptionally(failure -> {
            LOG.warn("Could not read the SCRAM users: {}", Stages.cause(failure).getMessage());
            return null;
        });
        return next;
    }

    private CompletionStage<?> readAll() {
        return store.names().thenCompose(names -> read(names, anyone -> true));
    }

    private CompletionStage<?> read(List<String> names, Predicate<String> outdated) {
        return new StoredCredentials(store)
                .read(names)
                .thenAccept(found -> found.forEach((scram, fresh) -> {
                    Map<String, ScramCredential> known = credentials.computeIfAbsent(scram, first -> new HashMap<>());
                    known.keySet().removeIf(outdated);
                    known.putAll(fresh);
                    // First, so that a new user is not taken for a deleted one.
                    deletions(scram).retain(known.keySet());
                    users.put(scram, new ScramUsers(scram, known, decoySecret, deletions(scram)));
                }));
    }
}
