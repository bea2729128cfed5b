/** Internal. Describes and changes the settings of a running cluster, and puts the changes into force. */
@NullMarked
package io.rookery.broker.config;

import org.jspecify.annotations.NullMarked;
