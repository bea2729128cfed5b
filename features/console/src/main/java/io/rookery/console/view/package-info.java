/** What the console shows: one class for each view. */
@NullMarked
package io.rookery.console.view;

import org.jspecify.annotations.NullMarked;
