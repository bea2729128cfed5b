/** What every kind of group gives to the coordinator, and the table of those kinds. */
@NullMarked
package io.rookery.coordinator.membership;

import org.jspecify.annotations.NullMarked;
