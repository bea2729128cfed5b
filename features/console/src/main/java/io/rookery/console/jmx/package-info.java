/** A broker's beans, under Kafka's object names. */
@NullMarked
package io.rookery.console.jmx;

import org.jspecify.annotations.NullMarked;
