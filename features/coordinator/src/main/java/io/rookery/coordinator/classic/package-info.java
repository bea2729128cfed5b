/** Classic groups: all members join, their leader assigns, and all fetch their share. */
@NullMarked
package io.rookery.coordinator.classic;

import org.jspecify.annotations.NullMarked;
