package io.rookery.routing.timer;

import io.rookery.routing.cursor.RouteCursor;
import io.rookery.runtime.Disk;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The part of an index that is on disk, and the background work that changes it. The owner's lane makes all calls. */
final class TimerRuns {
    private static final Logger LOG = LoggerFactory.getLogger(TimerRuns.class);

    private interface RunTask {
        Optional<TimerRun> run() throws IOException;
    }

    private final TimerFiles files;
    private final TimerThreads threads;
    private final Consumer<UnreadableRunException> onDamage;
    private final Runnable onWorkEnded;
    private final List<TimerRun> runs = new ArrayList<>();
    private long endOffset;
    private int epoch;
    private long nextNumber;
    private boolean isFlushing;
    private List<TimerRun> merging = List.of();
    private Optional<String> writeFailure = Optional.empty();
    // Each truncation raises it, and the close: work that began before is void.
    private final AtomicInteger generation = new AtomicInteger();
    private volatile boolean closed;

    TimerRuns(TimerFiles files, TimerThreads threads, Consumer<UnreadableRunException> onDamage, Runnable onWorkEnded) {
        this.files = files;
        this.threads = threads;
        this.onDamage = onDamage;
        this.onWorkEnded = onWorkEnded;
        TimerManifest manifest = TimerManifest.EMPTY;
        try {
            manifest = TimerManifest.read(files);
        } catch (IOException failure) {
            LOG.warn(
                    "{} cannot be read, so its timers are made again from the log: {}",
                    files.manifest(),
                    failure.toString());
        }
        runs.addAll(manifest.runs());
        endOffset = manifest.endOffset();
        epoch = manifest.epoch();
        nextNumber = manifest.nextNumber();
        List<Path> listed = new ArrayList<>(List.of(files.manifest()));
        runs.forEach(run -> listed.add(files.run(run.number())));
        // It counts as a flush, so that no new run is written before the leftovers of a crash are gone.
        isFlushing = true;
        inBackground(
                threads.writes(),
                () -> {
                    files.deleteExcept(listed);
                    return Optional.empty();
                },
                none -> {},
                () -> isFlushing = false);
        manifest.runs().stream()
                .filter(run -> !isWhole(run))
                .findFirst()
                .ifPresent(run -> truncateTo(run.endOffset() - 1));
    }

    List<TimerRun> all() {
        return runs;
    }

    long endOffset() {
        return endOffset;
    }

    int epoch() {
        return epoch;
    }

    boolean isFlushing() {
        return isFlushing;
    }

    Optional<String> writeFailure() {
        return writeFailure;
    }

    /** Adds the entries, which are all that wait between the present end and the new one. */
    void flush(List<TimerEntry> sorted, long newEndOffset, int newEpoch, Runnable onAdded) {
        isFlushing = true;
        long number = nextNumber++;
        Iterator<TimerEntry> entries = sorted.iterator();
        inBackground(
                threads.writes(),
                () -> TimerRunWriter.write(
                        files, number, newEndOffset, () -> entries.hasNext() ? entries.next() : null),
                written -> {
                    written.ifPresent(runs::add);
                    endOffset = newEndOffset;
                    epoch = newEpoch;
                    store(List.of());
                    onAdded.run();
                },
                () -> isFlushing = false);
    }

    /** Deletes the runs that have been delivered, and begins a merge if one is due. */
    void tidy(RouteCursor stored) {
        List<TimerRun> done = runs.stream()
                .filter(run -> run.isDone(stored) && !merging.contains(run))
                .toList();
        if (!done.isEmpty()) {
            runs.removeAll(done);
            store(done);
        }
        if (merging.isEmpty() && !isFlushing) {
            TimerMerge.choose(runs, stored).ifPresent(this::merge);
        }
    }

    /** Afterwards it may end well below the offset, since a run stays whole or goes. */
    void truncateTo(long offset) {
        generation.incrementAndGet();
        if (offset < endOffset) {
            List<TimerRun> beyond =
                    runs.stream().filter(run -> run.endOffset() > offset).toList();
            runs.removeAll(beyond);
            endOffset = beyond.isEmpty()
                    ? offset
                    : runs.isEmpty() ? 0 : runs.get(runs.size() - 1).endOffset();
            store(beyond);
        }
    }

    void close() {
        closed = true;
        generation.incrementAndGet();
    }

    private void merge(TimerMerge merge) {
        merging = merge.inputs();
        long number = nextNumber++;
        int began = generation.get();
        inBackground(
                threads.merges(),
                () -> merge.run(files, number, () -> generation.get() != began),
                merged -> {
                    int place = runs.indexOf(merge.inputs().get(0));
                    runs.removeAll(merge.inputs());
                    merged.ifPresent(run -> runs.add(place, run));
                    store(merge.inputs());
                },
                () -> merging = List.of());
    }

    private void inBackground(Executor lane, RunTask task, Consumer<Optional<TimerRun>> onSuccess, Runnable onEnded) {
        int began = generation.get();
        lane.execute(() -> {
            Runnable conclusion = attempt(task, began, onSuccess);
            threads.owner().execute(() -> {
                conclusion.run();
                onEnded.run();
                if (!closed) {
                    onWorkEnded.run();
                }
            });
        });
    }

    /** Returns what the owner's lane is to do about the outcome. */
    private Runnable attempt(RunTask task, int began, Consumer<Optional<TimerRun>> onSuccess) {
        try {
            Optional<TimerRun> written = closed ? Optional.empty() : task.run();
            return () -> {
                if (generation.get() == began) {
                    writeFailure = Optional.empty();
                    onSuccess.accept(written);
                } else {
                    written.ifPresent(run -> threads.writes().execute(() -> delete(List.of(run))));
                }
            };
        } catch (IOException failure) {
            return () -> {
                if (generation.get() == began && failure instanceof UnreadableRunException damage) {
                    onDamage.accept(damage);
                } else if (generation.get() == began) {
                    writeFailure = Optional.of(failure.toString());
                }
            };
        }
    }

    private void store(List<TimerRun> dropped) {
        var manifest = new TimerManifest(endOffset, epoch, nextNumber, List.copyOf(runs));
        threads.writes().execute(() -> {
            if (closed) {
                return;
            }
            try {
                manifest.write(files);
            } catch (IOException failure) {
                // The old one stays true, or names runs that are gone, which the next start notices.
                LOG.debug("{} cannot be written: {}", files.manifest(), failure.toString());
            }
            delete(dropped);
        });
    }

    private void delete(List<TimerRun> dropped) {
        try {
            for (TimerRun run : dropped) {
                files.disk().delete(files.run(run.number()));
            }
        } catch (IOException failure) {
            LOG.debug("A run beside {} stays until the next start: {}", files.manifest(), failure.toString());
        }
    }

    private boolean isWhole(TimerRun run) {
        try {
            return files.disk()
                            .status(files.run(run.number()))
                            .map(Disk.Status::size)
                            .orElse(0L)
                    == run.fileBytes();
        } catch (IOException failure) {
            return false;
        }
    }
}
