/** What a visitor may know of a queue, for its views and its actions. */
@NullMarked
package io.rookery.console.queue;

import org.jspecify.annotations.NullMarked;
