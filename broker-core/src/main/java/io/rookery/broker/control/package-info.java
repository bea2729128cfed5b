/** Carries out the controller's commands on this broker, and routes the requests that only the controller answers. */
@NullMarked
package io.rookery.broker.control;

import org.jspecify.annotations.NullMarked;
