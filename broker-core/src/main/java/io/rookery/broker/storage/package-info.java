/** Serves the deletion of records and the administration of log directories. */
@NullMarked
package io.rookery.broker.storage;

import org.jspecify.annotations.NullMarked;
