package io.rookery.routing.timer;

import static org.assertj.core.api.Assertions.assertThat;

import io.rookery.protocol.ApiException;
import io.rookery.protocol.Uuid;
import io.rookery.routing.cursor.DuePosition;
import io.rookery.routing.cursor.RouteCursor;
import io.rookery.routing.cursor.RouteCursor.Mark;
import io.rookery.runtime.DiskShortage;
import io.rookery.runtime.MemoryDisk;
import io.rookery.runtime.Scheduler;
import io.rookery.runtime.Simulation;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class TimerIndexTest {
    private static final Path DIRECTORY = Path.of("/data/orders-0");

    /** A leader's use of an index, over a log that is a list. */
    private static final class ModelRoute {
        final Simulation simulation;
        final Random random;
        final MemoryDisk disk;
        final List<TimerEntry> log = new ArrayList<>();
        final long bufferBytes;
        Scheduler threads;
        TimerIndex index;
        RouteCursor stored = RouteCursor.startingAt(0, 0);
        RouteCursor planned = stored;
        long entriesLoaded;

        ModelRoute(long seed, long bufferBytes) throws IOException {
            simulation = new Simulation(seed);
            random = simulation.random();
            disk = new MemoryDisk(simulation);
            this.bufferBytes = bufferBytes;
            disk.createDirectories(DIRECTORY);
            for (Path path = DIRECTORY.getParent(); path != null; path = path.getParent()) {
                disk.syncDirectory(path);
            }
            open();
        }

        void open() {
            threads = simulation.newScheduler();
            index = new TimerIndex(
                    new TimerFiles(disk, () -> DIRECTORY, new Uuid(1, 2)),
                    new TimerThreads(threads.lane("owner"), threads.lane("writes"), threads.lane("merges")),
                    () -> bufferBytes,
                    () -> {});
            resume();
        }

        void resume() {
            index.rewind();
            planned = stored;
            List<TimerEntry> missing = log.subList((int) index.endOffset(), (int) stored.scanOffset()).stream()
                    .filter(entry -> !stored.covers(entry.position()))
                    .toList();
            entriesLoaded += missing.size();
            index.extend(missing, stored.scanOffset());
            index.settle(stored, 0);
        }

        void append(int count, long dueFrom, int spread, int maxBytes) {
            for (int left = count; left > 0; left--) {
                byte[] content = new byte[1 + random.nextInt(maxBytes)];
                random.nextBytes(content);
                log.add(TimerEntry.of(new DuePosition(dueFrom + random.nextInt(spread), log.size()), content));
            }
        }

        List<TimerEntry> step(long nowMillis) {
            DuePosition now = DuePosition.endOf(nowMillis);
            List<TimerEntry> taken =
                    index.takeWhile(planned, entry -> !entry.position().isAfter(now));
            index.extend(
                    log.subList((int) planned.scanOffset(), log.size()).stream()
                            .filter(entry -> entry.position().isAfter(now))
                            .toList(),
                    log.size());
            planned = planned.advancedTo(new Mark(log.size(), now), 0);
            return taken;
        }

        void store() {
            stored = planned;
            index.settle(stored, 0);
        }

        List<TimerEntry> waiting() {
            return log.subList(0, (int) planned.scanOffset()).stream()
                    .filter(entry -> !planned.covers(entry.position()))
                    .sorted(Comparator.comparing(TimerEntry::position))
                    .toList();
        }

        List<Path> files() throws IOException {
            return disk.list(DIRECTORY).stream().map(DIRECTORY::resolve).toList();
        }

        void restart() {
            threads.close();
            disk.crash(random);
            open();
        }
    }

    @Property(tries = 30, seed = "19")
    void itGivesExactlyTheWaitingRecordsThroughCrashesDamageAndClocksThatGoBack(@ForAll long seed) throws IOException {
        var route = new ModelRoute(seed, 20_000);
        long now = 10_000;
        for (int round = 0; round < 120; round++) {
            now += route.random.nextInt(10) == 0 ? -200 : route.random.nextInt(100);
            route.append(route.random.nextInt(30), now - 50, 5000, 2000);
            if (route.index.endOffset() != route.planned.scanOffset()) {
                route.resume();
            }
            long nowMillis = now;
            List<TimerEntry> due = route.waiting().stream()
                    .filter(entry -> entry.position().dueMillis() <= nowMillis)
                    .toList();
            List<TimerEntry> taken;
            TimerIndex.Summary summary;
            try {
                taken = route.step(now);
                summary = route.index.summary(route.planned);
            } catch (ApiException damaged) {
                route.resume();
                continue;
            }
            assertThat(taken.stream().map(TimerIndexTest::describe))
                    .containsExactlyElementsOf(
                            due.stream().map(TimerIndexTest::describe).toList());
            List<TimerEntry> waiting = route.waiting();
            assertThat(summary.first()).isEqualTo(waiting.stream().findFirst().map(TimerEntry::position));
            assertThat(summary.lowestOffset())
                    .isLessThanOrEqualTo(
                            waiting.stream().mapToLong(TimerEntry::offset).min().orElse(Long.MAX_VALUE));
            disturb(route);
        }
    }

    @Test
    void aLargeBacklogTakesFewFilesAndARestartReadsLittleOfIt() throws IOException {
        var route = new ModelRoute(1, 100_000);
        for (int round = 0; round < 200; round++) {
            route.append(500, 1000, 100_000, 100);
            route.step(0);
            route.store();
            route.simulation.runReady();
            assertThat(route.index.isFull()).isFalse();
            assertThat(route.files()).hasSizeLessThan(25);
        }
        long bytesWhenFull = sizeOf(route);
        route.step(31_000);
        route.store();
        long reads = route.disk.count(MemoryDisk.Operation.READ);

        route.restart();

        List<TimerEntry> waiting = route.waiting();
        assertThat(route.index.summary(route.planned))
                .isEqualTo(new TimerIndex.Summary(
                        waiting.size(),
                        waiting.stream().mapToLong(TimerEntry::offset).min().orElseThrow(),
                        Optional.of(waiting.get(0).position())));
        assertThat(route.entriesLoaded).isLessThanOrEqualTo(500);
        assertThat(route.disk.count(MemoryDisk.Operation.READ) - reads).isLessThan(250);
        assertThat(route.disk.openFiles()).isZero();

        deliverUpTo(route, 91_000);
        assertThat(sizeOf(route)).isLessThan(bytesWhenFull / 2);
        deliverUpTo(route, 200_000);
        assertThat(route.files()).singleElement().asString().endsWith("manifest");
    }

    @Test
    void aFullDiskStopsTheIntakeAndLosesNothing() throws IOException {
        var route = new ModelRoute(1, 10_000);
        route.disk.runOutOf(DiskShortage.SPACE);
        route.append(200, 1000, 1000, 100);
        route.step(0);
        route.store();
        route.simulation.runReady();
        assertThat(route.index.isFull()).isTrue();
        assertThat(route.index.writeFailure()).isPresent();

        route.disk.runOutOf(null);
        deliverUpTo(route, 0);

        assertThat(route.index.isFull()).isFalse();
        assertThat(route.index.writeFailure()).isEmpty();
        assertThat(route.step(2000)).hasSize(200);
    }

    private static void deliverUpTo(ModelRoute route, long nowMillis) {
        route.step(nowMillis);
        route.store();
        route.index.checkpoint();
        route.simulation.runReady();
    }

    private static void disturb(ModelRoute route) throws IOException {
        List<Path> files = route.files();
        Optional<Path> file =
                files.stream().skip(route.random.nextInt(files.size() + 1)).findFirst();
        switch (route.random.nextInt(40)) {
            case 0 -> route.restart();
            case 1, 2 -> route.resume();
            case 3 -> {
                int size = file.isEmpty()
                        ? 0
                        : (int) route.disk.status(file.get()).orElseThrow().size();
                if (size > 0) {
                    route.disk.rot(file.get(), route.random.nextInt(size), 4);
                }
            }
            case 4 -> route.disk.delete(file.orElse(DIRECTORY.resolve("none")));
            case 5, 6, 7 -> route.index.checkpoint();
            case 8, 9, 10, 11, 12, 13, 14, 15 -> {}
            default -> route.store();
        }
        route.simulation.runSteps(route.random.nextInt(5));
    }

    private static long sizeOf(ModelRoute route) throws IOException {
        long bytes = 0;
        for (Path file : route.files()) {
            bytes += route.disk.status(file).orElseThrow().size();
        }
        return bytes;
    }

    private static String describe(TimerEntry entry) {
        return entry.position() + " " + entry.recordBytes() + " " + Arrays.hashCode(entry.content());
    }
}
