/** Internal. The rights that each API needs, checked by a guard around its handler. */
@NullMarked
package io.rookery.broker.access;

import org.jspecify.annotations.NullMarked;
