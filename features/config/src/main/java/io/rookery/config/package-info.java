/** The APIs that describe and change settings. */
@NullMarked
package io.rookery.config;

import org.jspecify.annotations.NullMarked;
