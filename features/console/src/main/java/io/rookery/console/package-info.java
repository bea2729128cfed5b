/** The module that shows a broker to monitoring, and its HTTP listener. */
@NullMarked
package io.rookery.console;

import org.jspecify.annotations.NullMarked;
