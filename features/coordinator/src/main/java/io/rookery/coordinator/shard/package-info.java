/** What both coordinators do with a partition that they lead: load it, write to it, and give it up. */
@NullMarked
package io.rookery.coordinator.shard;

import org.jspecify.annotations.NullMarked;
