/** The commands that take over a Kafka cluster. They read ZooKeeper, as the broker would. */
@NullMarked
package io.rookery.cli.takeover;

import org.jspecify.annotations.NullMarked;
