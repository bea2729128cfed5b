/** Internal. The settings that are stored under {@code /config}, and the notices that announce their changes. */
@NullMarked
package io.rookery.registry.configs;

import org.jspecify.annotations.NullMarked;
