/** Deleting a partition's first records on request, and waiting until its replicas have done so too. */
@NullMarked
package io.rookery.replication.trim;

import org.jspecify.annotations.NullMarked;
