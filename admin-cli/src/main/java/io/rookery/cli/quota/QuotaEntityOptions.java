package io.rookery.cli.quota;

import io.rookery.cli.client.AdminConnection;
import io.rookery.cli.client.ClusterOptions;
import io.rookery.cli.console.Console;
import io.rookery.cli.console.Table;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.common.quota.ClientQuotaAlteration;
import org.apache.kafka.common.quota.ClientQuotaEntity;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that say whose quotas change. */
final class QuotaEntityOptions {
    @Option(names = "--user", paramLabel = "NAME", description = "A user, without User: before the name.")
    @Nullable
    String user;

    @Option(names = "--default-user", description = "Each user that has no quota of its own.")
    boolean defaultUser;

    @Option(names = "--client-id", paramLabel = "ID", description = "A client id; with a user, only that user's.")
    @Nullable
    String clientId;

    @Option(names = "--default-client-id", description = "Each client id that has no quota of its own.")
    boolean defaultClientId;

    /** Makes the changes, all or none. */
    void alter(List<ClientQuotaAlteration.Op> changes, ClusterOptions cluster, Console console) {
        var entity = new ClientQuotaEntity(parts(console));
        try (AdminConnection connection = cluster.connect()) {
            connection.await(
                    connection
                            .admin()
                            .alterClientQuotas(List.of(new ClientQuotaAlteration(entity, changes)))
                            .all(),
                    "change the quotas");
            Map<ClientQuotaEntity, Map<String, Double>> all = new HashMap<>(QuotaListCommand.read(connection));
            all.keySet().retainAll(Set.of(entity));
            Table left = QuotaKeys.table(all);
            console.show(left, left.size() == 0 ? "It has no quotas of its own now." : left);
        }
    }

    private Map<String, @Nullable String> parts(Console console) {
        if ((user != null && defaultUser) || (clientId != null && defaultClientId)) {
            throw console.wrongUse("Give a name or the default, not both");
        }
        if (user != null && user.startsWith("User:")) {
            throw console.wrongUse("A quota names a user without User: before the name");
        }
        Map<String, @Nullable String> parts = new HashMap<>();
        if (user != null || defaultUser) {
            parts.put(ClientQuotaEntity.USER, user);
        }
        if (clientId != null || defaultClientId) {
            parts.put(ClientQuotaEntity.CLIENT_ID, clientId);
        }
        if (parts.isEmpty()) {
            throw console.wrongUse("Say whose quotas, with --user, --default-user, --client-id or --default-client-id");
        }
        return parts;
    }
}
