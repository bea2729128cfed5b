/** Copying the leaders' logs. */
@NullMarked
package io.rookery.replication.follower;

import org.jspecify.annotations.NullMarked;
