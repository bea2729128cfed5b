package io.rookery.cli.client;

import io.rookery.cli.console.CommandException;
import java.util.Objects;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;

/** Puts the failures of Kafka's client into one line. */
public final class ClientFailures {
    private ClientFailures() {}

    /** The action completes the sentence "Cannot ...". */
    public static CommandException cannot(String action, Throwable failure) {
        Throwable root = failure;
        while (root.getCause() != null) {
            root = root.getCause();
        }
        String reason = root instanceof UnknownTopicOrPartitionException
                ? "There is no such topic. 'rookery topic list' shows the topics, and 'rookery topic create' makes one."
                : Objects.requireNonNullElse(root.getMessage(), root.toString());
        // Rookery's own refusals already say what was attempted.
        return new CommandException(reason.startsWith("Cannot ") ? reason : "Cannot " + action + ": " + reason, root);
    }
}
