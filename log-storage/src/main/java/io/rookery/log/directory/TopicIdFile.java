package io.rookery.log.directory;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.rookery.log.checkpoint.CheckpointText;
import io.rookery.protocol.Uuid;
import io.rookery.runtime.Disk;
import io.rookery.runtime.DiskFile;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The file that ties a partition's directory to one topic of its name. */
public final class TopicIdFile {
    public static final String NAME = "partition.metadata";
    private static final Pattern CONTENT = Pattern.compile("version:\\s*0\\s+topic_id:\\s*([\\w-]{22})");

    private TopicIdFile() {}

    /** {@link Uuid#ZERO} if the file is missing, or was torn before its first sync. */
    public static Uuid read(Disk disk, Path directory) throws IOException {
        return parse(
                disk.readAll(directory.resolve(NAME)).map(CheckpointText::text).orElse(""));
    }

    public static Uuid parse(String text) {
        Matcher content = CONTENT.matcher(text);
        return content.lookingAt() ? Uuid.parse(content.group(1)) : Uuid.ZERO;
    }

    public static void write(Disk disk, Path directory, Uuid topicId) throws IOException {
        try (DiskFile file = disk.create(directory.resolve(NAME))) {
            file.write(content(topicId), 0);
        }
    }

    /** Durably, and so that a crash leaves the old id or the new. */
    public static void replace(Disk disk, Path directory, Uuid topicId) throws IOException {
        disk.replace(directory.resolve(NAME), content(topicId).array());
        disk.syncDirectory(directory);
    }

    /** Writes the id again: the file was closed meanwhile, so a sync would not report that the first write has failed. */
    public static void sync(Disk disk, Path directory, Uuid topicId) throws IOException {
        try (DiskFile file = disk.open(directory.resolve(NAME))) {
            file.write(content(topicId), 0);
            file.sync();
        }
    }

    private static ByteBuffer content(Uuid topicId) {
        return ByteBuffer.wrap(("version: 0\ntopic_id: " + topicId).getBytes(UTF_8));
    }
}
