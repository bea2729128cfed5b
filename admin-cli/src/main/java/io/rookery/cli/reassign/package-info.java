/** The commands that reassign partitions. They keep no state: what is under way is read from the cluster. */
@NullMarked
package io.rookery.cli.reassign;

import org.jspecify.annotations.NullMarked;
