package io.rookery.cli.takeover;

import io.rookery.broker.BrokerServer;
import io.rookery.broker.takeover.SettingsReview;
import io.rookery.broker.takeover.TakeoverProgress;
import io.rookery.broker.takeover.TakeoverProgressReader;
import io.rookery.cli.console.CommandException;
import io.rookery.cli.console.Logging;
import io.rookery.registry.Registry;
import io.rookery.registry.RegistryException;
import io.rookery.registry.cluster.ClusterStore;
import io.rookery.registry.curator.CuratorRegistry;
import io.rookery.runtime.Stages;
import io.rookery.settings.BrokerSettings;
import java.nio.file.Path;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.apache.kafka.common.errors.TimeoutException;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The settings of a broker, through which these commands reach its cluster's ZooKeeper. */
public final class BrokerConfigFile {
    /** For reading or writing all the znodes of a large cluster. */
    public static final Duration LONG_PATIENCE = Duration.ofMinutes(10);

    private static final Duration PATIENCE = Duration.ofMinutes(1);

    @Parameters(paramLabel = "FILE", description = "The server.properties of a broker, Kafka's or Rookery's.")
    Path file;

    @Option(
            names = "--override",
            paramLabel = "KEY=VALUE",
            description = "A setting that wins over the file. Repeatable.")
    Map<String, String> overrides = new LinkedHashMap<>();

    SettingsReview review() {
        return SettingsReview.of(BrokerSettings.read(file, overrides));
    }

    /** A setting that blocks a takeover need not keep anybody from looking at the cluster. */
    public BrokerSettings settings() {
        return review().settings().orElseGet(() -> BrokerSettings.load(file, overrides));
    }

    TakeoverProgress progress(BrokerSettings settings) {
        return ask(
                settings,
                registry -> new ClusterStore(registry).readClusterId().thenCompose(id -> {
                    if (id.isEmpty()) {
                        throw new CommandException("ZooKeeper at %s has no cluster. Correct zookeeper.connect in %s."
                                .formatted(settings.zooKeeperConnect(), file));
                    }
                    return new TakeoverProgressReader(settings, registry).read();
                }));
    }

    static <T> T ask(BrokerSettings settings, Function<Registry, CompletionStage<T>> question) {
        return ask(settings, PATIENCE, question);
    }

    public static <T> T ask(
            BrokerSettings settings,
            Duration patience,
            Function<? super CuratorRegistry, CompletionStage<T>> question) {
        Logging.showOnlyTrouble();
        try (CuratorRegistry registry = BrokerServer.connectToZooKeeper(settings)) {
            return question.apply(registry)
                    .toCompletableFuture()
                    .orTimeout(patience.toSeconds(), TimeUnit.SECONDS)
                    .join();
        } catch (CompletionException failure) {
            Throwable cause = Stages.cause(failure);
            if (cause instanceof TimeoutException) {
                throw new CommandException(
                        "ZooKeeper at " + settings.zooKeeperConnect()
                                + " has stopped answering. Try again when it is back.",
                        cause);
            }
            throw cause instanceof RegistryException || cause instanceof CommandException
                    ? new CommandException(String.valueOf(cause.getMessage()), cause)
                    : failure;
        }
    }
}
