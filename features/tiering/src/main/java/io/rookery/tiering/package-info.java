/** Tiered storage: closed segments move to an object store, and stay part of their logs. */
@NullMarked
package io.rookery.tiering;

import org.jspecify.annotations.NullMarked;
