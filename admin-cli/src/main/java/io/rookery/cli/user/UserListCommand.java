package io.rookery.cli.user;

import io.rookery.cli.client.AdminConnection;
import io.rookery.cli.client.ClusterOptions;
import io.rookery.cli.console.Console;
import io.rookery.cli.console.Table;
import java.util.TreeMap;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
        name = "list",
        header = "List the SCRAM users and their mechanisms.",
        footer = {"%nExample:", "  rookery user list"})
final class UserListCommand implements Runnable {
    @Mixin
    ClusterOptions cluster;

    @Mixin
    Console console;

    @Override
    public void run() {
        var table = new Table("NAME", "MECHANISM", "ITERATIONS");
        try (AdminConnection connection = cluster.connect()) {
            new TreeMap<>(connection.await(
                            connection.admin().describeUserScramCredentials().all(), "list the users"))
                    .forEach((name, user) -> user.credentialInfos()
                            .forEach(credential ->
                                    table.add(name, credential.mechanism().mechanismName(), credential.iterations())));
        }
        console.show(table);
    }
}
