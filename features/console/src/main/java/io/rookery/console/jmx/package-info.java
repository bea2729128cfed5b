/** Internal. The JMX beans that alerts written for Kafka read. */
@NullMarked
package io.rookery.console.jmx;

import org.jspecify.annotations.NullMarked;
