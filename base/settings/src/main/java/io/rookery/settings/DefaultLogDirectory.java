package io.rookery.settings;

import io.rookery.runtime.Disk;
import io.rookery.runtime.Quoting;
import io.rookery.runtime.StartupException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;

/** Chooses the directory of a broker whose settings name none. The working directory plays no part. */
final class DefaultLogDirectory {
    /** Many systems empty it at each boot, so it is used only if the data is there already. */
    static final Path KAFKAS = Path.of("/tmp/kafka-logs");

    static final String IN_HOME = "rookery-data";

    private DefaultLogDirectory() {}

    /** @param home as the system's user database has it, which a service manager or a shell does not change */
    static Path choose(Disk disk, String home) {
        // For a user that the database lacks, Java gives "?". A comma would split the path in two.
        Optional<Path> own = Optional.of(home)
                .filter(text -> text.matches("[^,\\p{Cc}]+"))
                .map(text -> Path.of(text, IN_HOME))
                .filter(Path::isAbsolute);
        if (!holdsData(disk, KAFKAS)) {
            return own.orElseThrow(() -> new StartupException(
                    "log.dirs is not set, and this user's home folder, %s, cannot hold the data. Set log.dirs."
                            .formatted(Quoting.quote(home))));
        }
        if (own.isPresent() && holdsData(disk, own.get())) {
            throw new StartupException(
                    "log.dirs is not set, and both %s and %s hold a broker's data. Set log.dirs to the one that is this broker's."
                            .formatted(KAFKAS, own.get()));
        }
        return KAFKAS;
    }

    private static boolean holdsData(Disk disk, Path directory) {
        try {
            return disk.list(directory).stream().anyMatch(name -> !name.startsWith("."));
        } catch (IOException absentOrAnotherUsers) {
            // If it was this broker's after all, the cluster knows of its replicas, and the start is refused for that.
            return false;
        }
    }
}
