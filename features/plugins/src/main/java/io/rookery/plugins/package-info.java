/** Runs the plug-in classes that are written for Kafka. Only the package {@code kafka} below it sees Kafka's classes. */
@NullMarked
package io.rookery.plugins;

import org.jspecify.annotations.NullMarked;
