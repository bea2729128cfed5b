/** What tiering tells its operator: the check of the store, metrics, and the answer to DescribeTiering. */
@NullMarked
package io.rookery.tiering.status;

import org.jspecify.annotations.NullMarked;
