/** The rookery command: its entry point, and how it reports failure. */
@NullMarked
package io.rookery.cli;

import org.jspecify.annotations.NullMarked;
