/** Internal. The verbs of {@code rookery config}. */
@NullMarked
package io.rookery.cli.config;

import org.jspecify.annotations.NullMarked;
