/** What a feature sees of the broker, and how it plugs into it. */
@NullMarked
package io.rookery.api;

import org.jspecify.annotations.NullMarked;
