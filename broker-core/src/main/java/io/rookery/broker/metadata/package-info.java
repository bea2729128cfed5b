/** Tells clients the brokers and the leaders. */
@NullMarked
package io.rookery.broker.metadata;

import org.jspecify.annotations.NullMarked;
