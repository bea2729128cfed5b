package io.rookery.runtime;

import java.io.IOException;
import java.io.SyncFailedException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.FileSystemException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The failures of a {@link Disk} that pass, and say nothing against the device. Java passes on only the system's words
 * for an error, and those depend on the C library and the locale.
 */
public enum DiskShortage {
    // The words of glibc, and then those of musl and the BSDs where they differ.
    SPACE("No space left on device"),
    QUOTA("Disk quota exceeded", "Quota exceeded", "Disc quota exceeded"),
    DESCRIPTORS("Too many open files", "No file descriptors available");

    private static final Path ALWAYS_FULL = Path.of("/dev/full");

    @SuppressWarnings("ImmutableEnumChecker") // List.of is immutable.
    private final List<String> reasons;

    DiskShortage(String... reasons) {
        this.reasons = List.of(reasons);
    }

    /** The system's usual words. */
    public String reason() {
        return reasons.get(0);
    }

    /** A failed sync is never one: what it could not write may be gone from the page cache. */
    public static Optional<DiskShortage> behind(IOException failure) {
        if (failure instanceof SyncFailedException || failure instanceof NoSuchFileException) {
            return Optional.empty();
        }
        String words = wordsOf(failure);
        return Stream.of(values())
                .filter(kind -> kind.reasons.stream().anyMatch(words::contains))
                .findFirst()
                .or(() -> provoked(words));
    }

    /** Whether the failure is for lack of space or of quota. */
    public static boolean isOfRoom(IOException failure) {
        return behind(failure).filter(kind -> kind != DESCRIPTORS).isPresent();
    }

    /** For words in another language: has the system say what it calls the shortages that can be brought about. */
    private static Optional<DiskShortage> provoked(String words) {
        DiskShortage expected = DESCRIPTORS;
        try (FileChannel full = FileChannel.open(ALWAYS_FULL, StandardOpenOption.WRITE)) {
            expected = SPACE;
            full.write(ByteBuffer.allocate(1));
            return Optional.empty();
        } catch (IOException known) {
            // A sandbox may forbid the device in the same words as it forbade the file, so those must prove nothing.
            boolean telling = expected == SPACE || !canOpenRoot();
            return telling && !words.isEmpty() && words.equals(wordsOf(known))
                    ? Optional.of(expected)
                    : Optional.empty();
        }
    }

    private static boolean canOpenRoot() {
        try {
            FileChannel.open(ALWAYS_FULL.getRoot()).close();
            return true;
        } catch (IOException failure) {
            return false;
        }
    }

    private static String wordsOf(IOException failure) {
        String words = failure instanceof FileSystemException named ? named.getReason() : failure.getMessage();
        return words == null ? "" : words;
    }
}
