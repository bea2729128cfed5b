/** Which dead letters are to be sent back, and in which requests. The command and the console do the I/O. */
@NullMarked
package io.rookery.queues.redrive;

import org.jspecify.annotations.NullMarked;
