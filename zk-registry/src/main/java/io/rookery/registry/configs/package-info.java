/** Reads and writes the settings under {@code /config}, and the notices of their changes. */
@NullMarked
package io.rookery.registry.configs;

import org.jspecify.annotations.NullMarked;
