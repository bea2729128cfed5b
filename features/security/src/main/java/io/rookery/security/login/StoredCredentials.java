package io.rookery.security.login;

import io.rookery.network.sasl.Scram;
import io.rookery.network.sasl.ScramCredential;
import io.rookery.protocol.ApiException;
import io.rookery.protocol.ErrorCode;
import io.rookery.registry.configs.UserStore;
import io.rookery.runtime.Stages;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.stream.Stream;

/** Reads and changes SCRAM credentials in ZooKeeper, for a broker or before there is one. */
public record StoredCredentials(UserStore store) {
    /** For every mechanism, the credentials of those of these users that have one. A damaged one counts as none. */
    public CompletionStage<Map<Scram, Map<String, ScramCredential>>> read(List<String> users) {
        return Stages.all(Stream.of(Scram.values())
                        .map(scram -> store.read(scram.mechanism().toString(), users)
                                .thenApply(texts -> Map.entry(scram, parse(texts))))
                        .toList())
                .thenApply(entries -> {
                    Map<Scram, Map<String, ScramCredential>> byMechanism = new EnumMap<>(Scram.class);
                    entries.forEach(entry -> byMechanism.put(entry.getKey(), entry.getValue()));
                    return byMechanism;
                });
    }

    /** Stores each credential that is given and deletes each that is empty, all or none. A refusal is an {@link ApiException}. */
    public CompletionStage<?> alter(String user, Map<Scram, Optional<ScramCredential>> changes) {
        if (!UserStore.canHold(user)) {
            return CompletableFuture.failedStage(new ApiException(
                    ErrorCode.UNACCEPTABLE_CREDENTIAL,
                    "A user's name must not be empty, '.' or '..', which ZooKeeper cannot hold."));
        }
        return store.update(user, before -> {
            Map<String, String> after = new TreeMap<>(before);
            changes.forEach((scram, credential) -> {
                String key = scram.mechanism().toString();
                if (credential.isPresent()) {
                    after.put(key, credential.get().toStored());
                } else if (after.remove(key) == null) {
                    throw new ApiException(
                            ErrorCode.RESOURCE_NOT_FOUND, "The user has no " + key + " credential to delete.");
                }
            });
            return after;
        });
    }

    private static Map<String, ScramCredential> parse(Map<String, String> texts) {
        Map<String, ScramCredential> credentials = new HashMap<>();
        texts.forEach((user, text) ->
                ScramCredential.fromStored(text).ifPresent(credential -> credentials.put(user, credential)));
        return credentials;
    }
}
