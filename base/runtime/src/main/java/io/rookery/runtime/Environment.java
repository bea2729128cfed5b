package io.rookery.runtime;

import java.util.random.RandomGenerator;

/** The time, threads and chance that a broker's parts share. A simulation supplies its own. */
public record Environment(Clock clock, Scheduler scheduler, RandomGenerator random) {}
