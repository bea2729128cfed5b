/** The transaction coordinator: who holds each transactional id, and how its transaction ends. */
@NullMarked
package io.rookery.coordinator.transaction;

import org.jspecify.annotations.NullMarked;
