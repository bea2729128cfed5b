package io.rookery.cli.records;

import io.rookery.cli.client.AdminConnection;
import io.rookery.cli.client.DescribedPartition;
import io.rookery.cli.client.OffsetResolver;
import io.rookery.cli.client.Position;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.kafka.common.IsolationLevel;
import picocli.CommandLine.Option;

/** The options that say which records {@code consume} reads. */
final class ConsumeRangeOptions {
    @Option(names = "--partition", paramLabel = "N", split = ",", description = "Only these partitions.")
    List<Integer> partitions = new ArrayList<>();

    @Option(
            names = "--from",
            paramLabel = "POSITION",
            converter = Position.Converter.class,
            description = "The first record of each partition: " + Position.FORMS + ". Default: end")
    Optional<Position> from = Optional.empty();

    @Option(names = "--from-beginning", description = "Start at the oldest record, not at the next new one.")
    boolean fromBeginning;

    @Option(
            names = "--until-end",
            description = "Stop after the records that exist now. Without --from, start at the oldest.")
    boolean untilEnd;

    /** Whether it asks for more than a group's member can choose. */
    boolean isExact() {
        return !partitions.isEmpty() || from.isPresent() || untilEnd;
    }

    Position start() {
        return from.orElse(fromBeginning || untilEnd ? Position.Edge.START : Position.Edge.END);
    }

    /** Empty if the consumer's own reset will do, which needs no partition to have a leader yet. */
    List<OffsetResolver.Found> find(
            AdminConnection connection, List<DescribedPartition> chosen, IsolationLevel isolation) {
        return untilEnd || !(start() instanceof Position.Edge)
                ? new OffsetResolver(connection, isolation).find(chosen, start())
                : List.of();
    }
}
