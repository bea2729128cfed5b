package io.rookery.cli.client;

import io.rookery.cli.console.CommandException;
import java.nio.file.NoSuchFileException;
import java.util.Objects;
import java.util.function.Supplier;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.GroupIdNotFoundException;
import org.apache.kafka.common.errors.GroupNotEmptyException;
import org.apache.kafka.common.errors.KafkaStorageException;
import org.apache.kafka.common.errors.TimeoutException;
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
        String reason = reason(root);
        // Rookery's own refusals already say what was attempted.
        return new CommandException(reason.startsWith("Cannot ") ? reason : "Cannot " + action + ": " + reason, root);
    }

    /** The catch is here, and not among the options, which a broker loads too: it would bring in Kafka's jar. */
    public static <T> T attempt(String action, Supplier<T> step) {
        try {
            return step.get();
        } catch (KafkaException e) {
            throw cannot(action, e);
        }
    }

    private static String reason(Throwable failure) {
        if (failure instanceof UnknownTopicOrPartitionException) {
            return "There is no such topic. 'rookery topic list' shows the topics, and 'rookery topic create' makes one.";
        }
        if (failure instanceof GroupIdNotFoundException) {
            return "There is no such group. 'rookery group list' shows the groups.";
        }
        if (failure instanceof GroupNotEmptyException) {
            return "It has members. Stop its consumers first.";
        }
        if (failure instanceof KafkaStorageException) {
            return "A broker's disk is full or has failed. 'rookery health' names the full ones, and the broker's log the others.";
        }
        if (failure instanceof NoSuchFileException) {
            return "There is no file " + failure.getMessage() + ".";
        }
        String message = Objects.requireNonNullElse(failure.getMessage(), failure.toString());
        return failure instanceof TimeoutException
                ? message.replaceFirst("\\.?$", ".")
                        + " Check 'rookery health', and that this machine can reach every broker's advertised.listeners."
                : message;
    }
}
