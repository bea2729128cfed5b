/**
 * Decides where replicas should go. It is pure: a layout in, reassignments out, and the same reassignments every time.
 */
@NullMarked
package io.rookery.healing.plan;

import org.jspecify.annotations.NullMarked;
