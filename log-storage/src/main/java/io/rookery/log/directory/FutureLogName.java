package io.rookery.log.directory;

import io.rookery.protocol.TopicPartition;
import java.nio.file.Path;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The directory of a log's copy, which is to replace it. Rookery makes the unique part from the time. */
public record FutureLogName(TopicPartition partition, Path path) {
    private static final Pattern SHAPE = Pattern.compile("([\\w.-]+)-(0|[1-9]\\d{0,8})\\.[0-9a-f]{32}-future");

    public static String of(TopicPartition partition, long nowMillis) {
        return "%s.%032x-future".formatted(partition, nowMillis);
    }

    public static boolean fits(TopicPartition partition) {
        return of(partition, 0).length() <= AsyncDeleter.MAX_NAME_LENGTH;
    }

    public static Optional<FutureLogName> parse(Path directory, String name) {
        Matcher parts = SHAPE.matcher(name);
        return parts.matches()
                ? Optional.of(new FutureLogName(
                        new TopicPartition(parts.group(1), Integer.parseInt(parts.group(2))), directory.resolve(name)))
                : Optional.empty();
    }

    public FutureLogName orLater(FutureLogName other) {
        return path.getFileName().compareTo(other.path.getFileName()) >= 0 ? this : other;
    }
}
