/** Kafka's requests and responses, which the build generates from their definitions, and the header around them. */
@NullMarked
package io.rookery.protocol.message;

import org.jspecify.annotations.NullMarked;
