/** Internal. The verbs of {@code rookery txn}. */
@NullMarked
package io.rookery.cli.txn;

import org.jspecify.annotations.NullMarked;
