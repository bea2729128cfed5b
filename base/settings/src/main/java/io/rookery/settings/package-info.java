/** How a setting is declared, parsed, resolved and described, and Kafka's broker and topic settings. */
@NullMarked
package io.rookery.settings;

import org.jspecify.annotations.NullMarked;
