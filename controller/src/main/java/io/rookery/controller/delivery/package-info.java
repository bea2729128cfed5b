/** Turns the controller's decisions into requests, and gets them to the brokers. */
@NullMarked
package io.rookery.controller.delivery;

import org.jspecify.annotations.NullMarked;
