/** From a broker's settings to its object store. */
@NullMarked
package io.rookery.tiering.store.open;

import org.jspecify.annotations.NullMarked;
