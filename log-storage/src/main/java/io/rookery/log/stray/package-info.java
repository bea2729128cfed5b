/**
 * Records that the broker cannot account for, which it sets aside instead of deleting them, and can restore.
 */
@NullMarked
package io.rookery.log.stray;

import org.jspecify.annotations.NullMarked;
