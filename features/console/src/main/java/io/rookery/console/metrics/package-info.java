/** The figures that monitoring reads from a running broker. */
@NullMarked
package io.rookery.console.metrics;

import org.jspecify.annotations.NullMarked;
