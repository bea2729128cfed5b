/** A load generator for any cluster that speaks Kafka's protocol. */
@NullMarked
package io.rookery.cli.bench;

import org.jspecify.annotations.NullMarked;
