/** A worker on a queue, with Kafka's stock share consumer. */
@NullMarked
package io.rookery.example.worker;

import org.jspecify.annotations.NullMarked;
