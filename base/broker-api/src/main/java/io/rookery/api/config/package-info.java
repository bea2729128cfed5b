/** The kinds of thing that have settings, and changes to those. */
@NullMarked
package io.rookery.api.config;

import org.jspecify.annotations.NullMarked;
