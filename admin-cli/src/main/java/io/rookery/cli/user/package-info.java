/** The verbs of {@code rookery user}, which list, set and delete SCRAM credentials. */
@NullMarked
package io.rookery.cli.user;

import org.jspecify.annotations.NullMarked;
