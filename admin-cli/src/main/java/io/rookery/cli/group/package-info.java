/** Internal. The verbs of {@code rookery group}. */
@NullMarked
package io.rookery.cli.group;

import org.jspecify.annotations.NullMarked;
