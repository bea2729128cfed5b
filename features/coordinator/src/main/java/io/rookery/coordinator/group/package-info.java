/** The group coordinator: routes each request to the partition that holds its group. */
@NullMarked
package io.rookery.coordinator.group;

import org.jspecify.annotations.NullMarked;
