/** Internal. The requests of producers. */
@NullMarked
package io.rookery.broker.produce;

import org.jspecify.annotations.NullMarked;
