/** Internal. Topics' settings, and their creation on first use. */
@NullMarked
package io.rookery.broker.topic;

import org.jspecify.annotations.NullMarked;
