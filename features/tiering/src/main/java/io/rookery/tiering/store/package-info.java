/** What tiering needs of an object store. */
@NullMarked
package io.rookery.tiering.store;

import org.jspecify.annotations.NullMarked;
