/** Holds the controller's view of the cluster, the partition and replica state machines and the election rules, and does no I/O. */
@NullMarked
package io.rookery.controller.state;

import org.jspecify.annotations.NullMarked;
