/** How an API is declared: its rights, its audit rule and its handler. */
@NullMarked
package io.rookery.api.route;

import org.jspecify.annotations.NullMarked;
