/** The verbs of {@code rookery config}, which show and change the settings of brokers and topics. */
@NullMarked
package io.rookery.cli.config;

import org.jspecify.annotations.NullMarked;
