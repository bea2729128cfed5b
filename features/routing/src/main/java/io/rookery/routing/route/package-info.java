/** The routes of the replicas that a broker hosts, and what clients may do to them. */
@NullMarked
package io.rookery.routing.route;

import org.jspecify.annotations.NullMarked;
