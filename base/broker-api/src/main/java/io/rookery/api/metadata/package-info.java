/** The metadata cache: the brokers, topics and leaders, as the controller last sent them. */
@NullMarked
package io.rookery.api.metadata;

import org.jspecify.annotations.NullMarked;
