/** The verbs of {@code rookery topic}, which create, describe, change, trim and delete topics. */
@NullMarked
package io.rookery.cli.topic;

import org.jspecify.annotations.NullMarked;
