/** The verbs for routes, and what the verbs for topics must know of them. */
@NullMarked
package io.rookery.cli.route;

import org.jspecify.annotations.NullMarked;
