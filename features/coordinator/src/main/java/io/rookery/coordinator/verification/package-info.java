/** Asks a transaction's coordinator before a partition takes its first write. */
@NullMarked
package io.rookery.coordinator.verification;

import org.jspecify.annotations.NullMarked;
