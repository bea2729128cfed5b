/** How a view or an action of the console is declared, and what it is given. */
@NullMarked
package io.rookery.console.route;

import org.jspecify.annotations.NullMarked;
