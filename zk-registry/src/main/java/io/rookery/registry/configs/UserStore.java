package io.rookery.registry.configs;

import io.rookery.protocol.ErrorCode;
import io.rookery.registry.BatchWriter;
import io.rookery.registry.Registry;
import io.rookery.registry.Znode;
import io.rookery.registry.ZnodePaths;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletionStage;
import java.util.function.UnaryOperator;

/** Users' SCRAM credentials. Kafka keeps them among a user's settings, beside its quotas, by the mechanism's name. */
public final class UserStore {

    private final Registry registry;

    public UserStore(Registry registry) {
        this.registry = registry;
    }

    /** Every user that has settings of any kind. */
    public CompletionStage<List<String>> names() {
        return registry.children(ZnodePaths.CONFIGS + "/" + QuotaEntity.USERS)
                .thenApply(nodes -> nodes.stream()
                        .flatMap(node -> userOf(new ConfigEntity(QuotaEntity.USERS, node)).stream())
                        .toList());
    }

    /** The stored credential of each of these users that has one for the mechanism. */
    public CompletionStage<Map<String, String>> read(String mechanism, List<String> users) {
        List<String> possible = users.stream().filter(UserStore::canHold).toList();
        return new ConfigStore(registry)
                .readSetting(mechanism, possible.stream().map(UserStore::entity).toList())
                .thenApply(credentials -> {
                    Map<String, String> found = new HashMap<>();
                    for (int index = 0; index < possible.size(); index++) {
                        String user = possible.get(index);
                        credentials.get(index).ifPresent(credential -> found.put(user, credential));
                    }
                    return found;
                });
    }

    /** See {@link ConfigWriter#update} and {@link EntityNameLimit}. */
    public CompletionStage<?> update(String user, UnaryOperator<Map<String, String>> change) {
        return new EntityNameLimit(registry, ErrorCode.UNACCEPTABLE_CREDENTIAL)
                .update(
                        new QuotaEntity(QuotaEntity.Name.of(user), QuotaEntity.Name.NONE),
                        change,
                        () -> new ConfigWriter(registry).update(entity(user), change));
    }

    /** What all brokers derive the salts of unknown users from. The first proposal is kept. */
    public CompletionStage<String> decoySecret(String proposal) {
        BatchWriter writer = BatchWriter.unfenced(registry);
        return writer.createMissing(List.of(ZnodePaths.ROOKERY), "")
                .thenCompose(done -> writer.createMissing(List.of(ZnodePaths.DECOY_SECRET), proposal))
                .thenCompose(done -> registry.read(ZnodePaths.DECOY_SECRET))
                .thenApply(node -> node.map(Znode::text).orElse(proposal));
    }

    /** Whether the name can be that of a node. */
    public static boolean canHold(String user) {
        return QuotaEntity.Name.of(user).canBeStored();
    }

    /** Empty for any other entity, such as the default user or one of a user's clients. */
    public static Optional<String> userOf(ConfigEntity entity) {
        return Optional.ofNullable(new QuotaEntity.Name(entity.name()).text())
                .filter(user -> entity(user).equals(entity));
    }

    private static ConfigEntity entity(String user) {
        return new ConfigEntity(QuotaEntity.USERS, QuotaEntity.Name.of(user).encoded());
    }
}
