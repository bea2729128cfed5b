/** What a coordinator needs of the broker: its topic, its logs and its roles. */
@NullMarked
package io.rookery.api.coordinator;

import org.jspecify.annotations.NullMarked;
