package io.rookery.cli.user;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.broker.BrokerServer;
import io.rookery.cli.client.AdminConnection;
import io.rookery.cli.client.ClusterOptions;
import io.rookery.cli.console.CommandException;
import io.rookery.cli.console.Console;
import io.rookery.cli.console.Json;
import io.rookery.cli.console.Logging;
import io.rookery.network.sasl.Scram;
import io.rookery.network.sasl.ScramCredential;
import io.rookery.registry.cluster.ClusterStore;
import io.rookery.registry.configs.UserStore;
import io.rookery.registry.curator.CuratorRegistry;
import io.rookery.registry.curator.SecretNodes;
import io.rookery.runtime.Stages;
import io.rookery.security.login.StoredCredentials;
import io.rookery.settings.BrokerSettings;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletionException;
import org.apache.kafka.clients.admin.ScramCredentialInfo;
import org.apache.kafka.clients.admin.ScramMechanism;
import org.apache.kafka.clients.admin.UserScramCredentialUpsertion;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "set",
        header = "Create a user, or change its password.",
        description = "It asks for the password, unless a file or a variable is named.",
        footer = {
            "%nExample:",
            "  rookery user set ann",
            "  rookery user set broker --broker-config server.properties --password-env SECRET"
        })
final class UserSetCommand implements Runnable {
    @Mixin
    ClusterOptions cluster;

    @Mixin
    Console console;

    @Parameters(paramLabel = "NAME", description = "The user.")
    String name;

    @Mixin
    PasswordOptions password;

    @Mixin
    MechanismOption mechanisms;

    @Option(
            names = "--iterations",
            paramLabel = "N",
            description = "How often the password is hashed, from 4096 to 16384. Default: 8192")
    int iterations = 8192;

    @Option(
            names = "--broker-config",
            paramLabel = "FILE",
            description = "Write to the ZooKeeper that this server.properties names, so that no broker need run.")
    Optional<Path> brokerConfig = Optional.empty();

    @Override
    public void run() {
        List<Scram> chosen = mechanisms.chosen();
        if (iterations < Scram.MIN_ITERATIONS || iterations > Scram.MAX_ITERATIONS) {
            throw console.wrongUse("--iterations is %d, but it must be from %d to %d"
                    .formatted(iterations, Scram.MIN_ITERATIONS, Scram.MAX_ITERATIONS));
        }
        String secret = password.read(console);
        brokerConfig.ifPresentOrElse(file -> storeInZooKeeper(file, chosen, secret), () -> send(chosen, secret));
        List<String> names = MechanismOption.names(chosen);
        console.show(
                Json.object("name", name, "mechanisms", names),
                "Set the password of user %s for %s.".formatted(name, String.join(" and ", names)));
    }

    private void send(List<Scram> chosen, String secret) {
        try (AdminConnection connection = cluster.connect()) {
            // One at a time, since Kafka under KRaft refuses a request that names a user twice.
            for (Scram scram : chosen) {
                var strength = new ScramCredentialInfo(ScramMechanism.fromType(scram.id()), iterations);
                connection.await(
                        connection
                                .admin()
                                .alterUserScramCredentials(
                                        List.of(new UserScramCredentialUpsertion(name, strength, secret)))
                                .all(),
                        "set the password of user '" + name + "'");
            }
        }
    }

    private void storeInZooKeeper(Path file, List<Scram> chosen, String secret) {
        Logging.showOnlyTrouble();
        var random = new SecureRandom();
        Map<Scram, Optional<ScramCredential>> credentials = new EnumMap<>(Scram.class);
        chosen.forEach(scram -> credentials.put(scram, Optional.of(scram.credential(secret, iterations, random))));
        BrokerSettings settings = BrokerSettings.load(file, Map.of());
        try (CuratorRegistry registry = BrokerServer.connectToZooKeeper(settings)) {
            new ClusterStore(registry)
                    .createBasePaths()
                    .thenCompose(created -> BrokerServer.secretNodes(settings, registry)
                            .map(SecretNodes::closeForTool)
                            .orElse(completedFuture(null)))
                    .thenCompose(closed -> new StoredCredentials(new UserStore(registry)).alter(name, credentials))
                    .toCompletableFuture()
                    .join();
        } catch (CompletionException failure) {
            throw new CommandException(
                    "Cannot store user '%s': %s"
                            .formatted(name, Stages.cause(failure).getMessage()),
                    failure);
        }
    }
}
