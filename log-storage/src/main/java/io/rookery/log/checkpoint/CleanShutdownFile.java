package io.rookery.log.checkpoint;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.rookery.log.Log;
import io.rookery.runtime.Disk;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Collection;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The file that a clean stop leaves in each directory. Kafka ignores Rookery's fields, and deletes the file when it
 * starts, so they are never stale.
 *
 * @param intactSince the broker epoch since which the broker's logs have lost nothing
 * @param fingerprint of the logs in all of the broker's directories, so that the loss of any of them shows
 */
public record CleanShutdownFile(OptionalLong intactSince, long fingerprint) {
    public static final String NAME = ".kafka_cleanshutdown";

    private static final Pattern FIELDS = Pattern.compile("\"intactSince\":(\\d{1,18}),\"logs\":(\\d{1,18})");
    private static final long FINGERPRINT_MASK = (1L << 56) - 1;

    public static CleanShutdownFile of(OptionalLong intactSince, Collection<? extends Log> logs) {
        long sum = logs.stream()
                .mapToLong(log -> (log.partition().toString().hashCode() * 2L + 1) * log.endOffset())
                .sum();
        return new CleanShutdownFile(intactSince, sum & FINGERPRINT_MASK);
    }

    /** The file goes before anything changes, so that a crash from here on is known as one. */
    public static Optional<CleanShutdownFile> take(Disk disk, Path directory) throws IOException {
        Optional<CleanShutdownFile> found =
                disk.readAll(directory.resolve(NAME)).map(CleanShutdownFile::parse);
        disk.delete(directory.resolve(NAME));
        disk.syncDirectory(directory);
        return found;
    }

    /** The epoch, if these are the logs that the clean stop left. */
    public OptionalLong intactSince(Collection<? extends Log> loaded) {
        return equals(of(intactSince, loaded)) ? intactSince : OptionalLong.empty();
    }

    public void write(Disk disk, Path directory) throws IOException {
        String own = intactSince.isPresent()
                ? ",\"intactSince\":" + intactSince.getAsLong() + ",\"logs\":" + fingerprint
                : "";
        disk.replace(directory.resolve(NAME), ("{\"version\":0,\"brokerEpoch\":-1" + own + "}").getBytes(UTF_8));
        disk.syncDirectory(directory);
    }

    private static CleanShutdownFile parse(byte[] content) {
        Matcher fields = FIELDS.matcher(new String(content, UTF_8));
        return fields.find()
                ? new CleanShutdownFile(
                        OptionalLong.of(Long.parseLong(fields.group(1))), Long.parseLong(fields.group(2)))
                : new CleanShutdownFile(OptionalLong.empty(), 0);
    }
}
