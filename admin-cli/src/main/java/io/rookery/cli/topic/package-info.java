/** Internal. The verbs of {@code rookery topic}. */
@NullMarked
package io.rookery.cli.topic;

import org.jspecify.annotations.NullMarked;
