package io.rookery.log.segment;

import static java.util.Objects.requireNonNull;

import io.rookery.runtime.DiskFile;
import io.rookery.runtime.DiskShortage;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedChannelException;
import java.nio.file.FileSystemException;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.Set;

/**
 * Reads a file of which a few places cannot be read, or whose end is gone. Those places read as noise, which fails the
 * checksums there like any other damage. Wider trouble is still an I/O failure, and takes the directory offline.
 */
final class BadSectors {
    private static final int BLOCK_BYTES = 4096;
    private static final int MAX_BAD_BLOCKS = 256;

    /** Every log directory has this file, two levels above a segment. */
    private static final String PROBED_FILE = "meta.properties";

    private final CachedFile source;
    private final DiskFile file;

    /** A device can take seconds to give a sector up, so none is asked for twice. */
    private final Set<Long> badBlocks = new HashSet<>();

    BadSectors(CachedFile source, DiskFile file) {
        this.source = source;
        this.file = file;
    }

    /** Throws the failure, unless it came from a read and the rest of the directory can still be read. */
    static void requireLocal(CachedFile source, IOException failure) throws IOException {
        if (failure instanceof ClosedChannelException
                || failure instanceof FileSystemException
                || DiskShortage.behind(failure).isPresent()) {
            throw failure;
        }
        Path log = requireNonNull(source.path().getParent());
        if (source.disk().readAll(log.resolveSibling(PROBED_FILE)).isEmpty()) {
            throw failure;
        }
    }

    void read(ByteBuffer target, long position) throws IOException {
        if (badBlocks.isEmpty()) {
            try {
                file.read(target.duplicate(), position);
                return;
            } catch (IOException failure) {
                requireLocal(source, failure);
            }
        }
        long fileSize = file.size();
        long next = position;
        while (target.hasRemaining()) {
            long end = Math.min((next / BLOCK_BYTES + 1) * BLOCK_BYTES, next + target.remaining());
            int length = (int) ((next < fileSize ? Math.min(end, fileSize) : end) - next);
            ByteBuffer piece = target.slice(target.position(), length);
            if (next >= fileSize || !readWithinBlock(piece.duplicate(), next)) {
                fillWithNoise(piece, next);
            }
            target.position(target.position() + length);
            next += length;
        }
    }

    /** Whether any noise so far stands for bytes that the file still has. */
    boolean hasMetAny() {
        return !badBlocks.isEmpty();
    }

    private boolean readWithinBlock(ByteBuffer piece, long position) throws IOException {
        if (badBlocks.contains(position / BLOCK_BYTES)) {
            return false;
        }
        try {
            file.read(piece, position);
            return true;
        } catch (IOException failure) {
            requireLocal(source, failure);
            badBlocks.add(position / BLOCK_BYTES);
            if (badBlocks.size() > MAX_BAD_BLOCKS) {
                throw failure;
            }
            return false;
        }
    }

    // Zeros could be just what the records hold there.
    private static void fillWithNoise(ByteBuffer piece, long position) {
        for (long at = position; piece.hasRemaining(); at++) {
            piece.put((byte) (0x80 | (at * 37)));
        }
    }
}
