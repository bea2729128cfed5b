package io.rookery.cli.bench;

import io.rookery.cli.console.OptionBounds;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.kafka.clients.producer.ProducerConfig;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** The options that shape the load. */
final class LoadOptions {
    private static final int LARGEST_RECORD = 16 << 20;
    private static final int MOST_PRODUCERS = 64;
    private static final int DAY_SECONDS = 86_400;

    @Spec(Spec.Target.MIXEE)
    CommandSpec command;

    @Option(names = "--record-size", paramLabel = "BYTES", description = "The size of each value. Default: 1000")
    int recordBytes = 1000;

    @Option(
            names = "--rate",
            paramLabel = "N",
            description = "Records a second, from all producers together. Default: as many as the cluster takes")
    Optional<Integer> rate = Optional.empty();

    @Option(names = "--acks", paramLabel = "ACKS", description = "all, 1 or 0. Default: all")
    String acks = "all";

    @Option(names = "--producers", paramLabel = "N", description = "How many, each with its own thread. Default: 1")
    int producers = 1;

    @Option(names = "--seconds", paramLabel = "N", description = "How long to measure. Default: 20")
    int seconds = 20;

    @Option(names = "--warm-up", paramLabel = "SECONDS", description = "How long to run before that. Default: 5")
    int warmUpSeconds = 5;

    @Option(names = "--write-only", description = "Do not read the records back.")
    boolean writeOnly;

    void check() {
        OptionBounds.require(command, "--record-size", recordBytes, ValueHeader.BYTES, LARGEST_RECORD);
        rate.ifPresent(perSecond -> OptionBounds.require(command, "--rate", perSecond, 1, Integer.MAX_VALUE));
        OptionBounds.require(command, "--producers", producers, 1, MOST_PRODUCERS);
        OptionBounds.require(command, "--seconds", seconds, 1, DAY_SECONDS);
        OptionBounds.require(command, "--warm-up", warmUpSeconds, 0, DAY_SECONDS);
        if (!Set.of("all", "-1", "1", "0").contains(acks())) {
            throw new ParameterException(command.commandLine(), "--acks is '" + acks + "', but it must be all, 1 or 0");
        }
    }

    String acks() {
        return acks.toLowerCase(Locale.ROOT);
    }

    /** Defaults that the user's file may replace: a set rate asks for latency, and no rate for throughput. */
    Map<String, Object> producerDefaults() {
        return Map.of(
                ProducerConfig.LINGER_MS_CONFIG,
                rate.isPresent() ? 0 : 10,
                ProducerConfig.BATCH_SIZE_CONFIG,
                rate.isPresent() ? 16 << 10 : 256 << 10,
                ProducerConfig.SEND_BUFFER_CONFIG,
                -1,
                ProducerConfig.MAX_REQUEST_SIZE_CONFIG,
                Math.max(1 << 20, 2 * recordBytes));
    }
}
