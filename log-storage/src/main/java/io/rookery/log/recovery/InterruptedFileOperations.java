package io.rookery.log.recovery;

import io.rookery.log.directory.StorageContext;
import io.rookery.log.segment.BatchScanner;
import io.rookery.log.segment.Segment;
import io.rookery.log.segment.SegmentFileName;
import io.rookery.log.segment.SegmentFileName.Kind;
import io.rookery.log.segment.SegmentFileName.Stage;
import io.rookery.runtime.Disk;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;

/** Finishes or undoes the deletions and swaps that a stop interrupted in one partition's directory. */
record InterruptedFileOperations(StorageContext context, Path directory) {
    /** Returns the files that are live afterwards, in the order of their offsets. */
    List<SegmentFileName> resolve(List<String> names) throws IOException {
        List<SegmentFileName> files = parse(names);
        if (files.stream().allMatch(file -> file.stage() == Stage.LIVE && !isOrphan(file, files))) {
            return files;
        }
        Disk disk = context.disk();
        // A swap counts only once all its files have been renamed, which goes from the highest offset down.
        long unfinished = at(Stage.CLEANED, files).stream()
                .mapToLong(SegmentFileName::offset)
                .min()
                .orElse(Long.MAX_VALUE);
        for (SegmentFileName swap : at(Stage.SWAP, files)) {
            if (swap.offset() >= unfinished) {
                disk.delete(swap.in(directory));
            } else if (swap.kind() == Kind.LOG) {
                replaceWith(swap, files);
            }
        }
        disk.syncDirectory(directory);
        for (SegmentFileName swap : at(Stage.SWAP, list())) {
            disk.rename(swap.in(directory), swap.at(Stage.LIVE).in(directory));
        }
        List<SegmentFileName> swapped = list();
        for (SegmentFileName file : swapped) {
            if (file.stage() != Stage.LIVE || isOrphan(file, swapped)) {
                disk.delete(file.in(directory));
            }
        }
        disk.syncDirectory(directory);
        return list();
    }

    private void replaceWith(SegmentFileName swap, List<SegmentFileName> files) throws IOException {
        long lastOffset = lastOffsetIn(swap);
        for (SegmentFileName old : at(Stage.LIVE, files)) {
            if (old.kind() != Kind.SNAPSHOT && old.offset() >= swap.offset() && old.offset() <= lastOffset) {
                context.disk().delete(old.in(directory));
            }
        }
        context.disk().syncDirectory(directory);
        context.disk().rename(swap.in(directory), swap.at(Stage.LIVE).in(directory));
    }

    private long lastOffsetIn(SegmentFileName swap) throws IOException {
        var segment = new Segment(context.files(), directory, swap.offset(), Stage.SWAP);
        segment.adopt(kind -> kind != Kind.TXNINDEX);
        long lastOffset = swap.offset();
        try (BatchScanner batches = segment.scan(0, segment.size(), BatchScanner.HEADERS)) {
            while (batches.tryNext()) {
                lastOffset = batches.header().lastOffset();
            }
        } finally {
            segment.retire();
        }
        return lastOffset;
    }

    /** An index without its batches would be taken for that of the next segment of this name. */
    private static boolean isOrphan(SegmentFileName file, List<SegmentFileName> sorted) {
        return file.kind() != Kind.SNAPSHOT
                && Collections.binarySearch(sorted, SegmentFileName.live(file.offset(), Kind.LOG)) < 0;
    }

    private static List<SegmentFileName> at(Stage stage, List<SegmentFileName> files) {
        return files.stream().filter(file -> file.stage() == stage).toList();
    }

    private List<SegmentFileName> list() throws IOException {
        return parse(context.disk().list(directory));
    }

    private static List<SegmentFileName> parse(List<String> names) {
        return names.stream()
                .flatMap(name -> SegmentFileName.parse(name).stream())
                .sorted()
                .toList();
    }
}
