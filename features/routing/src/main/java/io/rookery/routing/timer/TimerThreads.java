package io.rookery.routing.timer;

import java.util.concurrent.Executor;

/**
 * The lanes that a broker's indexes share.
 *
 * @param owner makes every call of a {@link TimerIndex}
 * @param writes for new runs, manifests and deletions, which must not wait for a long merge
 */
public record TimerThreads(Executor owner, Executor writes, Executor merges) {}
