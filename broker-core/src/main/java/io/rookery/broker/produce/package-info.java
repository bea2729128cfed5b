/** Appends producers' batches in their order, and answers once they are replicated. */
@NullMarked
package io.rookery.broker.produce;

import org.jspecify.annotations.NullMarked;
