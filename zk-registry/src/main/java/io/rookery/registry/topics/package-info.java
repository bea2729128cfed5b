/** Internal. The znodes of topics: assignments, partition states, configs and deletions. */
@NullMarked
package io.rookery.registry.topics;

import org.jspecify.annotations.NullMarked;
