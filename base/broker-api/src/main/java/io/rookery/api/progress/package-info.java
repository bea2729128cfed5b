/** The replicated state that a partition's leader keeps for a feature. */
@NullMarked
package io.rookery.api.progress;

import org.jspecify.annotations.NullMarked;
