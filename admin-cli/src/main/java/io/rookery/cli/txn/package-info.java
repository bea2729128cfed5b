/** The verbs of {@code rookery txn}, which list, describe and abort transactions. */
@NullMarked
package io.rookery.cli.txn;

import org.jspecify.annotations.NullMarked;
