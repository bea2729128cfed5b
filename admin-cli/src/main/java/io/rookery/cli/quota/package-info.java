/** The verbs of {@code rookery quota}, which list, set and remove client quotas. */
@NullMarked
package io.rookery.cli.quota;

import org.jspecify.annotations.NullMarked;
