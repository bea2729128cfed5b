package io.rookery.cli.user;

import io.rookery.cli.client.AdminConnection;
import io.rookery.cli.client.ClusterOptions;
import io.rookery.cli.console.CommandException;
import io.rookery.cli.console.Console;
import io.rookery.cli.console.Json;
import io.rookery.network.sasl.Scram;
import java.util.List;
import org.apache.kafka.clients.admin.ScramMechanism;
import org.apache.kafka.clients.admin.UserScramCredentialDeletion;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.errors.ResourceNotFoundException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
        name = "delete",
        header = "Delete a user's passwords.",
        description = "Its ACLs and quotas stay, and so do its open connections until they must log in again.",
        footer = {"%nExample:", "  rookery user delete ann"})
final class UserDeleteCommand implements Runnable {
    @Mixin
    ClusterOptions cluster;

    @Mixin
    Console console;

    @Parameters(paramLabel = "NAME", description = "The user.")
    String name;

    @Mixin
    MechanismOption mechanisms;

    @Override
    public void run() {
        List<Scram> chosen = mechanisms.chosen();
        List<String> deleted;
        try (AdminConnection connection = cluster.connect()) {
            deleted = MechanismOption.names(
                    chosen.stream().filter(scram -> delete(connection, scram)).toList());
        }
        if (deleted.isEmpty()) {
            throw new CommandException("User '%s' has no password for %s. 'rookery user list' shows who has."
                    .formatted(name, String.join(" or ", MechanismOption.names(chosen))));
        }
        console.show(
                Json.object("name", name, "mechanisms", deleted),
                "Deleted the password of user %s for %s.".formatted(name, String.join(" and ", deleted)));
    }

    private boolean delete(AdminConnection connection, Scram scram) {
        var deletion = new UserScramCredentialDeletion(name, ScramMechanism.fromType(scram.id()));
        KafkaFuture<Boolean> done = connection
                .admin()
                .alterUserScramCredentials(List.of(deletion))
                .all()
                .thenApply(nothing -> true);
        return connection
                .awaitUnless(ResourceNotFoundException.class, done, "delete user '" + name + "'")
                .isPresent();
    }
}
