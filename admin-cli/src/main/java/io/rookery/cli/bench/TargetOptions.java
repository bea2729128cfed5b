package io.rookery.cli.bench;

import io.rookery.cli.client.AdminConnection;
import io.rookery.cli.console.OptionBounds;
import java.util.Optional;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** The options that say where the records go. */
final class TargetOptions {
    private static final int DEFAULT_PARTITIONS = 6;
    private static final int DEFAULT_REPLICAS = 3;

    @Spec(Spec.Target.MIXEE)
    CommandSpec command;

    @Option(
            names = "--topic",
            paramLabel = "NAME",
            description = "An existing topic, in which the records stay. Default: a new one, deleted afterwards")
    Optional<String> topic = Optional.empty();

    @Option(names = "--partitions", paramLabel = "N", description = "For the new topic. Default: 6")
    Optional<Integer> partitions = Optional.empty();

    @Option(
            names = "--replication-factor",
            paramLabel = "N",
            description = "For the new topic. Default: 3, or the number of brokers if that is less")
    Optional<Integer> replicas = Optional.empty();

    void check() {
        partitions.ifPresent(count -> OptionBounds.require(command, "--partitions", count, 1, Integer.MAX_VALUE));
        replicas.ifPresent(count -> OptionBounds.require(command, "--replication-factor", count, 1, Short.MAX_VALUE));
        if (topic.isPresent() && (partitions.isPresent() || replicas.isPresent())) {
            throw new ParameterException(
                    command.commandLine(),
                    "--partitions and --replication-factor shape a new topic. Leave them out, or --topic");
        }
    }

    BenchTopic open(AdminConnection connection) {
        return topic.map(name -> BenchTopic.existing(connection, name))
                .orElseGet(() -> BenchTopic.create(
                        connection,
                        partitions.orElse(DEFAULT_PARTITIONS),
                        replicas.orElseGet(() ->
                                Math.min(DEFAULT_REPLICAS, connection.brokers().size()))));
    }
}
