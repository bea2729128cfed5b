/** How far share groups are, as their coordinator starts, shows, resets and deletes it. */
@NullMarked
package io.rookery.queues.offsets;

import org.jspecify.annotations.NullMarked;
