package io.rookery.backup;

import io.rookery.registry.backup.MetadataCopy;
import io.rookery.registry.backup.MetadataCopyFile;
import io.rookery.runtime.Disk;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A broker's copy of the cluster's metadata, which it keeps in each of its log directories. Kafka ignores the file. */
public record LocalCopies(Disk disk, List<Path> directories) {
    public static final String FILE = "rookery-metadata.json";

    private static final Logger LOG = LoggerFactory.getLogger(LocalCopies.class);

    /** A file that cannot be read is passed over with a warning. */
    public Optional<MetadataCopy> readNewest() {
        return files().flatMap(file -> read(file).stream()).reduce(LocalCopies::newer);
    }

    /** Returns why each file that could not be written was not. A failing disk is for the logs on it to report. */
    List<String> write(byte[] encoded) {
        List<String> failures = new ArrayList<>();
        files().forEach(file -> {
            try {
                file.write(encoded);
            } catch (IOException failure) {
                failures.add(file.path() + ": " + failure);
            }
        });
        return failures;
    }

    private Stream<MetadataCopyFile> files() {
        return directories.stream().map(directory -> new MetadataCopyFile(disk, directory.resolve(FILE)));
    }

    private static MetadataCopy newer(MetadataCopy one, MetadataCopy other) {
        boolean first = one.version().equals(other.version())
                ? one.savedMillis() >= other.savedMillis()
                : one.version().isAfter(other.version());
        return first ? one : other;
    }

    private static Optional<MetadataCopy> read(MetadataCopyFile file) {
        try {
            return file.read();
        } catch (IOException failure) {
            LOG.warn("Cannot use {}: {}", file.path(), failure.getMessage());
            return Optional.empty();
        }
    }
}
