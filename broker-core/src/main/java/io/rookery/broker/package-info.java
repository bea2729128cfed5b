/** Internal. Puts a broker together, starts it and stops it. */
@NullMarked
package io.rookery.broker;

import org.jspecify.annotations.NullMarked;
