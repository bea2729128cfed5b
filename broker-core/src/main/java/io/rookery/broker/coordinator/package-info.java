/** Runs coordinators on this broker's replicas, and tells clients where they are. */
@NullMarked
package io.rookery.broker.coordinator;

import org.jspecify.annotations.NullMarked;
