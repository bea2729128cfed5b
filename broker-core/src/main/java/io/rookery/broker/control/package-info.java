/** Carries out the controller's commands, and passes requests to the controller. */
@NullMarked
package io.rookery.broker.control;

import org.jspecify.annotations.NullMarked;
