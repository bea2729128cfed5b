/** Describes and changes settings, and puts the stored ones into force. */
@NullMarked
package io.rookery.broker.config;

import org.jspecify.annotations.NullMarked;
