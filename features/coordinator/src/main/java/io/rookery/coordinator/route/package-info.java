/** The two modules that join the coordinators to a broker, and their APIs. */
@NullMarked
package io.rookery.coordinator.route;

import org.jspecify.annotations.NullMarked;
