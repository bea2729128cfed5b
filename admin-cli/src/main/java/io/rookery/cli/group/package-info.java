/** The verbs of {@code rookery group}, which list, describe, reset and delete consumer groups. */
@NullMarked
package io.rookery.cli.group;

import org.jspecify.annotations.NullMarked;
