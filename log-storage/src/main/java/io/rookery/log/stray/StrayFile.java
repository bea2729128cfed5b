package io.rookery.log.stray;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.rookery.log.checkpoint.CheckpointText;
import io.rookery.log.directory.AsyncDeleter;
import io.rookery.log.directory.TopicIdFile;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.Uuid;
import io.rookery.runtime.Disk;
import java.io.IOException;
import java.io.StringReader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Properties;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The name of a stray log's directory, and the file in it that says what the name and the checkpoints cannot. */
public final class StrayFile {
    static final String NAME = "stray.properties";

    // Kafka opens a stray log with the checkpoints of the partition in its name, and deletes its segments if that
    // partition's start offset has passed them. No topic has a name with this prefix.
    private static final String PREFIX = "@";
    private static final Pattern DIRECTORY = Pattern.compile(PREFIX + "?(.+)-(\\d{1,9})\\.[0-9a-f]{32}-stray");

    private StrayFile() {}

    public static boolean isStray(String directoryName) {
        return DIRECTORY.matcher(directoryName).matches();
    }

    static String directoryName(TopicPartition partition, long nowMillis, long mark) {
        String suffix = "-%d.%016x%016x-stray".formatted(partition.partition(), nowMillis, mark);
        String topic = PREFIX + partition.topic();
        return topic.substring(0, Math.min(topic.length(), AsyncDeleter.MAX_NAME_LENGTH - suffix.length())) + suffix;
    }

    /** Durably, into the directory that the log has now. */
    static void write(Disk disk, Path directory, StrayLog stray) throws IOException {
        StrayLog.Offsets offsets = stray.offsets();
        List<String> lines = new ArrayList<>(List.of(
                "topic=" + stray.partition().topic(),
                "partition=" + stray.partition().partition(),
                "topic.id=" + stray.topicId(),
                "cause=" + stray.cause(),
                "set.aside.ms=" + stray.setAsideMillis(),
                "start.offset=" + offsets.start(),
                "end.offset=" + offsets.end(),
                "high.watermark=" + offsets.highWatermark(),
                "last.epoch=" + offsets.lastEpoch()));
        stray.restoreAs()
                .ifPresent(topic ->
                        lines.addAll(List.of("restore.topic=" + topic.name(), "restore.topic.id=" + topic.id())));
        disk.replace(directory.resolve(NAME), (String.join("\n", lines) + "\n").getBytes(UTF_8));
        disk.syncDirectory(directory);
    }

    static StrayLog read(Disk disk, Path directory) throws IOException {
        long bytes = bytesIn(disk, directory);
        try {
            var fields = new Properties();
            fields.load(new StringReader(disk.readAll(directory.resolve(NAME))
                    .map(CheckpointText::text)
                    .orElse("")));
            return parse(directory, bytes, key -> fields.getProperty(key, "").strip());
        } catch (IllegalArgumentException missingOrDamaged) {
            Matcher name = DIRECTORY.matcher(directory.getFileName().toString());
            if (!name.matches()) {
                throw missingOrDamaged;
            }
            return new StrayLog(
                    directory,
                    new TopicPartition(name.group(1), Integer.parseInt(name.group(2))),
                    TopicIdFile.read(disk, directory),
                    StrayLog.Cause.UNKNOWN,
                    -1,
                    StrayLog.Offsets.UNKNOWN,
                    bytes,
                    Optional.empty());
        }
    }

    private static StrayLog parse(Path directory, long bytes, UnaryOperator<String> field) {
        return new StrayLog(
                directory,
                new TopicPartition(field.apply("topic"), Integer.parseInt(field.apply("partition"))),
                Uuid.parse(field.apply("topic.id")),
                StrayLog.Cause.valueOf(field.apply("cause")),
                Long.parseLong(field.apply("set.aside.ms")),
                new StrayLog.Offsets(
                        Long.parseLong(field.apply("start.offset")),
                        Long.parseLong(field.apply("end.offset")),
                        Long.parseLong(field.apply("high.watermark")),
                        Integer.parseInt(field.apply("last.epoch"))),
                bytes,
                Optional.of(field.apply("restore.topic"))
                        .filter(name -> !name.isEmpty())
                        .map(name -> new StrayLog.Topic(name, Uuid.parse(field.apply("restore.topic.id")))));
    }

    private static long bytesIn(Disk disk, Path directory) throws IOException {
        long bytes = 0;
        for (String name : disk.list(directory)) {
            if (name.endsWith(".log")) {
                bytes += disk.status(directory.resolve(name))
                        .map(Disk.Status::size)
                        .orElse(0L);
            }
        }
        return bytes;
    }
}
