/** Delegation tokens, in Kafka's znodes. */
@NullMarked
package io.rookery.registry.tokens;

import org.jspecify.annotations.NullMarked;
