/** What a topic's settings ask of tiering, and which of them may be set. */
@NullMarked
package io.rookery.tiering.policy;

import org.jspecify.annotations.NullMarked;
