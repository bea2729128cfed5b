/** Turns the message definitions into Java records during the build. */
@NullMarked
package io.rookery.generator;

import org.jspecify.annotations.NullMarked;
