package io.rookery.cli.stray;

import io.rookery.cli.console.ByteSize;
import io.rookery.cli.console.Table;
import io.rookery.protocol.message.DescribeLogDirsResponse;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.apache.kafka.common.Node;

/** A stray log, and the broker that has it. */
public record Stray(Node broker, DescribeLogDirsResponse.StrayLog log) {
    /** The copy that goes furthest comes last. */
    static final Comparator<Stray> BY_PROGRESS = Comparator.<Stray>comparingInt(stray -> stray.log.lastEpoch())
            .thenComparingLong(stray -> stray.log.endOffset())
            .thenComparingLong(stray -> stray.log.size());

    static Table table(List<Stray> strays) {
        var table =
                new Table("TOPIC", "PARTITION", "TOPIC-ID", "BROKER", "CAUSE", "SINCE", "START", "END", "SIZE", "PATH");
        for (Stray stray : strays) {
            var log = stray.log;
            table.add(
                    log.topic(),
                    log.partition(),
                    log.topicId().toString(),
                    stray.broker.id(),
                    log.cause(),
                    known(log.setAsideMs())
                            .map(millis -> Instant.ofEpochSecond(millis / 1000).toString()),
                    known(log.startOffset()),
                    known(log.endOffset()),
                    new ByteSize(log.size()),
                    log.path());
        }
        return table;
    }

    /** False for the end of a log, which was cut off. */
    boolean isWhole() {
        return !log.cause().equals("truncated") && !isDamaged();
    }

    boolean isDamaged() {
        return log.cause().equals("damaged");
    }

    private static Optional<Long> known(long value) {
        return value < 0 ? Optional.empty() : Optional.of(value);
    }
}
