/** Reads topics' settings from ZooKeeper, and creates missing topics. */
@NullMarked
package io.rookery.broker.topic;

import org.jspecify.annotations.NullMarked;
