package io.rookery.security.token;

import io.rookery.network.sasl.Admission;
import io.rookery.network.sasl.Scram;
import io.rookery.network.sasl.ScramAccounts;
import io.rookery.network.sasl.UserDeletions;
import io.rookery.protocol.Bytes;
import io.rookery.protocol.Principal;
import io.rookery.protocol.Uuid;
import io.rookery.registry.Registry;
import io.rookery.registry.ZnodeCache;
import io.rookery.registry.ZnodePaths;
import io.rookery.registry.configs.NoticePurger;
import io.rookery.registry.tokens.DelegationToken;
import io.rookery.registry.tokens.DelegationTokenStore;
import io.rookery.runtime.Environment;
import io.rookery.runtime.Quoting;
import io.rookery.runtime.Scheduler;
import io.rookery.runtime.Stages;
import io.rookery.runtime.Timer;
import io.rookery.settings.BrokerSettings;
import io.rookery.settings.DelegationTokenSettings;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A broker's copy of the delegation tokens, which follows ZooKeeper. Any thread may call it. */
public final class DelegationTokens {
    private static final Logger LOG = LoggerFactory.getLogger(DelegationTokens.class);

    /** The wall clock can jump, so no timer is trusted for longer. */
    private static final long LONGEST_WAIT_MILLIS = 60_000;

    private final BrokerSettings settings;
    private final Registry registry;
    private final Environment environment;
    private final Executor workers;
    private final DelegationTokenStore store;
    private final ZnodeCache<String, DelegationToken> cache;
    private final TokenPasswords passwords;
    private final TokenLifetimes lifetimes;
    private final UserDeletions connections = new UserDeletions();
    private volatile Map<String, DelegationToken> tokens = Map.of();
    private Timer nextExpiry = Timer.NONE;

    private DelegationTokens(String secret, BrokerSettings settings, Registry registry, Environment environment) {
        this.settings = settings;
        this.registry = registry;
        this.environment = environment;
        workers = environment.scheduler().workers();
        store = new DelegationTokenStore(registry);
        cache = new ZnodeCache<>("delegation tokens", store, workers, this::publish);
        passwords = new TokenPasswords(secret);
        lifetimes = new TokenLifetimes(
                settings.get(DelegationTokenSettings.EXPIRY_MS), settings.get(DelegationTokenSettings.MAX_LIFETIME_MS));
    }

    /** Empty unless the settings have the secret. */
    public static Optional<DelegationTokens> of(BrokerSettings settings, Registry registry, Environment environment) {
        return settings.get(DelegationTokenSettings.SECRET)
                .map(secret -> new DelegationTokens(secret, settings, registry, environment));
    }

    /** Completes once all tokens are known. Only the controller deletes expired ones, so no other broker's clock can. */
    public CompletionStage<Void> start(BooleanSupplier isController) {
        Scheduler scheduler = environment.scheduler();
        new NoticePurger(registry, environment.clock(), ZnodePaths.DELEGATION_TOKEN_CHANGES).start(scheduler);
        scheduler.every(settings.get(DelegationTokenSettings.CHECK_INTERVAL_MS), workers, () -> {
            if (isController.getAsBoolean()) {
                deleteExpired();
            }
        });
        return cache.start();
    }

    /** Also those that have expired, and are not deleted yet. */
    public int count() {
        return tokens.size();
    }

    /** To SCRAM, a token's id is a user's name. */
    public ScramAccounts accounts(Scram scram) {
        return id -> {
            DelegationToken token = tokens.get(id);
            long now = now();
            if (token == null || token.hasExpired(now)) {
                return new ScramAccounts.Account(TokenPasswords.decoy(scram, id), Optional.empty());
            }
            var admission = new Admission(
                    Principal.user(token.owner().name()),
                    Math.max(1, token.endMillis() - now),
                    true,
                    listener -> connections.watch(id, listener));
            return new ScramAccounts.Account(passwords.credential(scram, id), Optional.of(admission));
        };
    }

    Collection<DelegationToken> all() {
        return tokens.values();
    }

    Bytes hmac(DelegationToken token) {
        return passwords.hmac(token.id());
    }

    /** Once the stage completes, the change is in force on this broker, here and below. */
    CompletionStage<DelegationToken> create(
            Principal owner, Principal requester, List<Principal> renewers, long lifetimeMillis) {
        return CompletableFuture.supplyAsync(
                        () -> lifetimes.issue(
                                Uuid.random(environment.random()).toString(),
                                owner,
                                requester,
                                renewers,
                                lifetimeMillis,
                                now()),
                        workers)
                .thenCompose(token -> store.create(token, settings.get(DelegationTokenSettings.MAX_COUNT))
                        .thenCompose(stored -> cache.refresh(List.of(token.id())))
                        .thenApply(known -> token));
    }

    /** Gives the new time of expiry. */
    CompletionStage<Long> renew(String id, Principal sender, long periodMillis) {
        return change(id, token -> Optional.of(lifetimes.renew(token, sender, periodMillis, now())));
    }

    CompletionStage<Long> expire(String id, Principal sender, long afterMillis) {
        return change(id, token -> lifetimes.expire(token, sender, afterMillis, now()));
    }

    /** A client may take a new token straight to another broker, before the notice has come there. */
    CompletionStage<String> idOf(Bytes hmac) {
        return CompletableFuture.supplyAsync(() -> search(hmac), workers)
                .thenCompose(known -> known.<CompletionStage<String>>map(CompletableFuture::completedFuture)
                        .orElseGet(() -> readNewOnes()
                                .thenApplyAsync(
                                        read -> search(hmac).orElseThrow(DelegationTokenStore::notFound), workers)));
    }

    private CompletionStage<Void> readNewOnes() {
        return store.latestKeys()
                .thenComposeAsync(
                        ids -> cache.refresh(ids.stream()
                                .filter(id -> !tokens.containsKey(id))
                                .toList()),
                        workers);
    }

    private Optional<String> search(Bytes hmac) {
        byte[] given = hmac.toArray();
        return tokens.keySet().stream()
                .filter(id -> passwords.hasHmac(id, given))
                .findFirst();
    }

    private CompletionStage<Long> change(String id, Function<DelegationToken, Optional<DelegationToken>> rule) {
        return store.update(id, rule)
                .thenCompose(after -> cache.refresh(List.of(id))
                        .thenApply(known ->
                                after.map(DelegationToken::expiryMillis).orElseGet(this::now)));
    }

    private void deleteExpired() {
        long now = now();
        for (DelegationToken token : tokens.values()) {
            if (token.hasExpired(now)) {
                // What is stored decides, in case this copy has missed a renewal.
                store.update(token.id(), stored -> Optional.of(stored).filter(held -> !held.hasExpired(now)))
                        .whenComplete((kept, failure) -> {
                            if (failure != null) {
                                LOG.debug(
                                        "Did not delete the token {}: {}",
                                        token.id(),
                                        Stages.cause(failure).getMessage());
                            } else if (kept.isEmpty()) {
                                LOG.info(
                                        "Deleted the expired delegation token {} of {}",
                                        token.id(),
                                        Quoting.quote(token.owner().toString()));
                            }
                        });
            }
        }
    }

    private synchronized void publish(Map<String, DelegationToken> stored) {
        long now = now();
        List<DelegationToken> valid =
                stored.values().stream().filter(token -> !token.hasExpired(now)).toList();
        // First, so that a new token is not taken for one that has ended.
        connections.retain(valid.stream().map(DelegationToken::id).collect(Collectors.toSet()));
        tokens = stored;
        passwords.retain(stored.keySet());
        // A session ends with its token by itself, unless the token's expiry has been brought forward since the login.
        nextExpiry.cancel();
        valid.stream()
                .mapToLong(DelegationToken::endMillis)
                .min()
                .ifPresent(end -> nextExpiry = environment
                        .scheduler()
                        .after(
                                Math.min(end - now, LONGEST_WAIT_MILLIS) + 1,
                                () -> workers.execute(this::closeExpired)));
    }

    private synchronized void closeExpired() {
        publish(tokens);
    }

    private long now() {
        return environment.clock().wallMillis();
    }
}
