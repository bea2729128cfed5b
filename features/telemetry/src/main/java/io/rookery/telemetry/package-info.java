/** The metrics that clients push, and the subscriptions that ask for them. */
@NullMarked
package io.rookery.telemetry;

import org.jspecify.annotations.NullMarked;
