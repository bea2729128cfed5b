package io.rookery.log.recovery;

import io.rookery.log.checkpoint.CheckpointText;
import io.rookery.log.checkpoint.LeaderEpochs;
import io.rookery.log.checkpoint.OffsetCheckpoint;
import io.rookery.log.directory.TopicIdFile;
import io.rookery.protocol.TopicPartition;
import io.rookery.runtime.Disk;
import io.rookery.runtime.StartupException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Refuses a directory with a file that says it is of a version which Rookery does not know. Damage is not refused. */
final class FormatVersionCheck {
    private static final Pattern UNKNOWN = Pattern.compile("(?:version:\\s*)?([1-9]\\d{0,3})\\s*\\n");

    private FormatVersionCheck() {}

    static void require(Disk disk, LockedDirectory directory) throws IOException {
        for (OffsetCheckpoint checkpoint : OffsetCheckpoint.values()) {
            require(disk, directory.path().resolve(checkpoint.fileName()));
        }
        for (TopicPartition partition : directory.partitions()) {
            Path log = directory.path().resolve(partition.toString());
            require(disk, log.resolve(TopicIdFile.NAME));
            require(disk, log.resolve(LeaderEpochs.FILE));
        }
    }

    private static void require(Disk disk, Path file) {
        Matcher version = UNKNOWN.matcher(text(disk, file));
        if (version.lookingAt()) {
            throw new StartupException(
                    "%s has version %s, but Rookery reads only version 0. Start the program that wrote it, or use another directory."
                            .formatted(file, version.group(1)));
        }
    }

    private static String text(Disk disk, Path file) {
        try {
            return disk.readAll(file).map(CheckpointText::text).orElse("");
        } catch (IOException takesOnlyItsDirectoryOfflineWhenLoaded) {
            return "";
        }
    }
}
