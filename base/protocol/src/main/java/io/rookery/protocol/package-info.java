/** The values that Kafka's protocol is made of, and their reading and writing. */
@NullMarked
package io.rookery.protocol;

import org.jspecify.annotations.NullMarked;
