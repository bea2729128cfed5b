/** {@code rookery znodes}: the rights on the znodes that a cluster already has. */
@NullMarked
package io.rookery.cli.znodes;

import org.jspecify.annotations.NullMarked;
