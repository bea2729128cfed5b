/** Internal. Taking over a Kafka cluster: what stands in the way, and how far it has come. */
@NullMarked
package io.rookery.broker.takeover;

import org.jspecify.annotations.NullMarked;
