/** Share groups, with back-off, filters and dead letters. */
@NullMarked
package io.rookery.queues;

import org.jspecify.annotations.NullMarked;
