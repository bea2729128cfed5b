/** What the group coordinator does for share groups: their members, and who reads which partition. */
@NullMarked
package io.rookery.queues.group;

import org.jspecify.annotations.NullMarked;
