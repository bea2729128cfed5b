/** {@code rookery user}. */
@NullMarked
package io.rookery.cli.user;

import org.jspecify.annotations.NullMarked;
