/** A share group's state in one partition, as a pure state machine, and the form in which it is stored. */
@NullMarked
package io.rookery.queues.state;

import org.jspecify.annotations.NullMarked;
