/** The verbs of {@code rookery stray}, which list, restore and delete the logs that brokers have set aside. */
@NullMarked
package io.rookery.cli.stray;

import org.jspecify.annotations.NullMarked;
