/** The HTTP listener's routes, settings and logins. */
@NullMarked
package io.rookery.console.http;

import org.jspecify.annotations.NullMarked;
