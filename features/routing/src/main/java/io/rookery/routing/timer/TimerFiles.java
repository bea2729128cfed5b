package io.rookery.routing.timer;

import io.rookery.protocol.Uuid;
import io.rookery.runtime.Disk;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import java.util.function.Predicate;
import java.util.function.Supplier;

/**
 * Names the files of one route's index. They lie beside the partition's segments, and so go when those do.
 *
 * @param directory is asked each time, since a log can move to another disk
 */
public record TimerFiles(Disk disk, Supplier<Path> directory, Uuid routeId) {
    private static final String PREFIX = "rookery-timers-";

    /** Slow. Deletes the indexes in a partition's directory, but for those of these routes. */
    public static void deleteOthers(Disk disk, Path directory, List<Uuid> routeIds) throws IOException {
        List<String> kept = routeIds.stream().map(TimerFiles::prefixOf).toList();
        delete(disk, directory, name -> name.startsWith(PREFIX) && kept.stream().noneMatch(name::startsWith));
    }

    Path manifest() {
        return directory.get().resolve(prefixOf(routeId) + "manifest");
    }

    Path run(long number) {
        return directory.get().resolve(prefixOf(routeId) + number);
    }

    void deleteExcept(List<Path> kept) throws IOException {
        Path home = directory.get();
        delete(disk, home, name -> name.startsWith(prefixOf(routeId)) && !kept.contains(home.resolve(name)));
    }

    private static void delete(Disk disk, Path directory, Predicate<String> goes) throws IOException {
        for (String name : disk.list(directory)) {
            if (goes.test(name)) {
                disk.delete(directory.resolve(name));
            }
        }
    }

    private static String prefixOf(Uuid routeId) {
        return PREFIX + HexFormat.of().toHexDigits(routeId.high())
                + HexFormat.of().toHexDigits(routeId.low()) + ".";
    }
}
