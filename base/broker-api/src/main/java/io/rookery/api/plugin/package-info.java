/** What the rest of a broker sees of the plug-ins that are written for Kafka. */
@NullMarked
package io.rookery.api.plugin;

import org.jspecify.annotations.NullMarked;
