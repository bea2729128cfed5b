package io.rookery.cli.reassign;

import io.rookery.cli.console.ByteRateConverter;
import io.rookery.cli.console.ByteSize;
import java.util.Optional;
import picocli.CommandLine.Option;

/** The options of every command that starts reassignments. */
final class ReassignmentOptions {
    @Option(
            names = "--dry-run",
            description =
                    "Show the plan, and change nothing. With --json, it is a file for 'rookery reassign start --plan'.")
    boolean dryRun;

    @Option(
            names = "--throttle",
            paramLabel = "RATE",
            converter = ByteRateConverter.class,
            description =
                    "The bytes a second that each broker may send, and receive, for the reassignments, such as 50MB or 1GiB. It also changes the rate of those that run already. The throttle ends with the reassignments.")
    Optional<ByteSize> throttle = Optional.empty();
}
