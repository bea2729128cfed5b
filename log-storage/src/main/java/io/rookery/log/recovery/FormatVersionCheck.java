package io.rookery.log.recovery;

import io.rookery.log.checkpoint.CheckpointText;
import io.rookery.log.checkpoint.OffsetCheckpoint;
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

    static void requireCheckpoints(Disk disk, Path directory) {
        for (OffsetCheckpoint checkpoint : OffsetCheckpoint.values()) {
            try {
                read(disk, directory.resolve(checkpoint.fileName()));
            } catch (IOException takesOnlyItsDirectoryOfflineWhenLoaded) {
                return;
            }
        }
    }

    /** The file's text, which is empty if it is missing. */
    static String read(Disk disk, Path file) throws IOException {
        String text = disk.readAll(file).map(CheckpointText::text).orElse("");
        Matcher version = UNKNOWN.matcher(text);
        if (version.lookingAt()) {
            throw new StartupException(
                    "%s has version %s, but Rookery reads only version 0. Start the program that wrote it, or use another directory."
                            .formatted(file, version.group(1)));
        }
        return text;
    }
}
