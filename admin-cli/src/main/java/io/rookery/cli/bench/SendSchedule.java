package io.rookery.cli.bench;

/**
 * When one producer's records are due. The producers take turns, so together they keep an even pace.
 *
 * @param rate of all of them, in records a second
 */
record SendSchedule(long startNanos, int rate, int producer, int producers) {
    long dueNanos(long record) {
        return startNanos + Math.round((record * producers + producer) * 1e9 / rate);
    }
}
