/** Asks other brokers for their groups, offsets, reassignments and log directories. */
@NullMarked
package io.rookery.console.survey;

import org.jspecify.annotations.NullMarked;
