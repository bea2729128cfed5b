/** The adapters to Kafka's interfaces. None of these classes is loaded unless a setting names a plug-in. */
@NullMarked
package io.rookery.plugins.kafka;

import org.jspecify.annotations.NullMarked;
