/** {@code rookery queue}: share groups with their topics and their dead letters. */
@NullMarked
package io.rookery.cli.queue;

import org.jspecify.annotations.NullMarked;
