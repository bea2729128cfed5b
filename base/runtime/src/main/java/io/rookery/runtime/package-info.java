/** Puts time, threads and files behind interfaces, so that a broker can also run on one simulated thread. */
@NullMarked
package io.rookery.runtime;

import org.jspecify.annotations.NullMarked;
