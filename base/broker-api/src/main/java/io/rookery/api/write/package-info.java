/** How a feature appends to any partition, whichever broker leads it. */
@NullMarked
package io.rookery.api.write;

import org.jspecify.annotations.NullMarked;
