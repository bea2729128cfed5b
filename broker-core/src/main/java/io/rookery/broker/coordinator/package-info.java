/** Internal. What the group and transaction coordinators both need of a broker: a topic, its logs and its leaders. */
@NullMarked
package io.rookery.broker.coordinator;

import org.jspecify.annotations.NullMarked;
