/** The commands about a cluster as a whole: its brokers, its health and its leaders. */
@NullMarked
package io.rookery.cli.cluster;

import org.jspecify.annotations.NullMarked;
