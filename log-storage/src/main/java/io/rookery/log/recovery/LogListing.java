package io.rookery.log.recovery;

import io.rookery.log.checkpoint.LeaderEpochs;
import io.rookery.log.directory.TopicIdFile;
import io.rookery.protocol.Uuid;
import io.rookery.runtime.Disk;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/**
 * What a log's directory held when it was looked at. With many logs, a start is mostly system calls, and this spares
 * those for files that are not there.
 */
record LogListing(List<String> names, Uuid topicId) {
    /** Throws a {@link StartupException} if a file is of an unknown version. */
    static LogListing read(Disk disk, Path log) throws IOException {
        List<String> names = disk.list(log);
        if (names.contains(LeaderEpochs.FILE)) {
            FormatVersionCheck.read(disk, log.resolve(LeaderEpochs.FILE));
        }
        return new LogListing(names, TopicIdFile.parse(FormatVersionCheck.read(disk, log.resolve(TopicIdFile.NAME))));
    }

    boolean has(String name) {
        return names.contains(name);
    }
}
