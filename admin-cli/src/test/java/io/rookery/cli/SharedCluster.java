package io.rookery.cli;

import io.rookery.broker.embedded.LocalCluster;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolver;

/** Gives tests a {@link Cli} for one cluster of four brokers, which lasts as long as the test run. */
public final class SharedCluster implements ParameterResolver {
    private record Running(Path data, LocalCluster cluster) implements AutoCloseable {
        @Override
        public void close() throws IOException {
            cluster.close();
            try (Stream<Path> files = Files.walk(data)) {
                for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
                    Files.delete(file);
                }
            }
        }
    }

    @Override
    public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
        return parameter.getParameter().getType() == Cli.class;
    }

    @Override
    public Cli resolveParameter(ParameterContext parameter, ExtensionContext context) {
        Running running = context.getRoot()
                .getStore(ExtensionContext.Namespace.GLOBAL)
                .getOrComputeIfAbsent(Running.class, key -> start(), Running.class);
        return Cli.with("--bootstrap-server", running.cluster().bootstrapServers());
    }

    private static Running start() {
        try {
            Path data = Files.createTempDirectory("rookery-cli");
            return new Running(
                    data,
                    LocalCluster.start(
                            data,
                            4,
                            LocalCluster.FREE_PORTS,
                            Map.of(
                                    "rookery.trace.enable",
                                    "false",
                                    "offsets.topic.num.partitions",
                                    "4",
                                    "offsets.topic.segment.bytes",
                                    "1000000",
                                    "transaction.state.log.num.partitions",
                                    "2",
                                    "transaction.state.log.segment.bytes",
                                    "1000000",
                                    "group.initial.rebalance.delay.ms",
                                    "0",
                                    "replica.fetch.max.bytes",
                                    "20000",
                                    "auto.leader.rebalance.enable",
                                    "false")));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
