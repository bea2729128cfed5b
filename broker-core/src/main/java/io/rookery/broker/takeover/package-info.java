/** Checks whether a Kafka broker's files can be taken over, and how far a takeover is. */
@NullMarked
package io.rookery.broker.takeover;

import org.jspecify.annotations.NullMarked;
