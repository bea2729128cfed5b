/** Reaches a cluster through Kafka's own client, so that the commands also work on Kafka. */
@NullMarked
package io.rookery.cli.client;

import org.jspecify.annotations.NullMarked;
