/** Internal. The partitions' logs on this broker's disks, in Kafka's layout. */
@NullMarked
package io.rookery.log;

import org.jspecify.annotations.NullMarked;
