/** Runs coordinators on this broker's replicas. */
@NullMarked
package io.rookery.broker.coordinator;

import org.jspecify.annotations.NullMarked;
