/** Internal. The JMX beans that alerts written for Kafka read. */
@NullMarked
package io.rookery.broker.jmx;

import org.jspecify.annotations.NullMarked;
