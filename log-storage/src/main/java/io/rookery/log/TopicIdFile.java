package io.rookery.log;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.rookery.protocol.Uuid;
import io.rookery.runtime.Disk;
import io.rookery.runtime.DiskFile;
import java.io.IOException;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The file that ties a partition's directory to one topic of its name. */
final class TopicIdFile {
    static final String NAME = "partition.metadata";
    private static final Pattern CONTENT = Pattern.compile("version:\\s*0\\s+topic_id:\\s*([\\w-]{22})");

    private TopicIdFile() {}

    /** {@link Uuid#ZERO} if the file is missing, or was torn before its first sync. */
    static Uuid read(Disk disk, Path directory) throws IOException {
        Matcher content = CONTENT.matcher(
                disk.readAll(directory.resolve(NAME)).map(CheckpointText::text).orElse(""));
        return content.lookingAt() ? Uuid.parse(content.group(1)) : Uuid.ZERO;
    }

    static void write(Disk disk, Path directory, Uuid topicId) throws IOException {
        try (DiskFile file = disk.create(directory.resolve(NAME))) {
            file.write(UTF_8.encode("version: 0\ntopic_id: " + topicId), 0);
        }
    }

    static void sync(Disk disk, Path directory) throws IOException {
        try (DiskFile file = disk.open(directory.resolve(NAME))) {
            file.sync();
        }
    }
}
