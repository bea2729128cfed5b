/** {@code rookery heal}: what the cluster repairs by itself, and the pause of that. */
@NullMarked
package io.rookery.cli.heal;

import org.jspecify.annotations.NullMarked;
