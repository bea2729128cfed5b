/** Internal. The verbs of {@code rookery quota}. */
@NullMarked
package io.rookery.cli.quota;

import org.jspecify.annotations.NullMarked;
