/** Internal. The controller's picture of the cluster, its state machines and its rules. Nothing here does I/O. */
@NullMarked
package io.rookery.controller.state;

import org.jspecify.annotations.NullMarked;
