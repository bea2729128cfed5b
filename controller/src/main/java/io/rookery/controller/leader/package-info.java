/** Elects the leaders of partitions: when brokers come and go, on request, and to keep them spread evenly. */
@NullMarked
package io.rookery.controller.leader;

import org.jspecify.annotations.NullMarked;
