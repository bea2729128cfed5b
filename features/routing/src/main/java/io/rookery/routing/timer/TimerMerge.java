package io.rookery.routing.timer;

import io.rookery.routing.cursor.RouteCursor;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;

/** Makes one run of neighbouring ones, without what has been delivered. That bounds their number and their waste. */
record TimerMerge(List<TimerRun> inputs, RouteCursor stored) {
    private static final int WIDTH = 8;
    private static final int MANY_RUNS = 32;
    private static final int BLOCKS_WORTH_RECLAIMING = 128;

    static Optional<TimerMerge> choose(List<TimerRun> runs, RouteCursor stored) {
        List<TimerRun> cheapest = List.of();
        for (int first = 0; first + WIDTH <= runs.size(); first++) {
            List<TimerRun> window = runs.subList(first, first + WIDTH);
            // Each entry's run then at least doubles, so an entry is written only a few times.
            boolean isEven = window.stream().allMatch(run -> 2L * run.blocks() <= blocksIn(window));
            if ((isEven || runs.size() >= MANY_RUNS) && (cheapest.isEmpty() || blocksIn(window) < blocksIn(cheapest))) {
                cheapest = window;
            }
        }
        if (!cheapest.isEmpty()) {
            return Optional.of(new TimerMerge(List.copyOf(cheapest), stored));
        }
        return runs.stream()
                .filter(run -> run.blocks() >= BLOCKS_WORTH_RECLAIMING && run.isHalfDone(stored))
                .findFirst()
                .map(run -> new TimerMerge(List.of(run), stored));
    }

    /** Slow. Empty if nothing is left. */
    Optional<TimerRun> run(TimerFiles files, long number, BooleanSupplier isCancelled) throws IOException {
        List<TimerRunReader> readers = new ArrayList<>();
        for (TimerRun input : inputs) {
            readers.add(new TimerRunReader(files, input, stored));
        }
        return TimerRunWriter.write(files, number, inputs.get(inputs.size() - 1).endOffset(), () -> {
            if (isCancelled.getAsBoolean()) {
                throw new IOException("The merge was cancelled");
            }
            TimerRunReader earliest = TimerRunReader.earliest(readers, stored);
            return earliest == null ? null : earliest.take();
        });
    }

    private static long blocksIn(List<TimerRun> runs) {
        return runs.stream().mapToLong(TimerRun::blocks).sum();
    }
}
