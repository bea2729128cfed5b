/** Reads and writes the znodes of topics: assignments, partition states, reassignment requests and deletions. */
@NullMarked
package io.rookery.registry.topics;

import org.jspecify.annotations.NullMarked;
