/** Sends Kafka requests to the cluster's brokers in a visitor's name, so that the brokers' own checks decide. */
@NullMarked
package io.rookery.console.visitor;

import org.jspecify.annotations.NullMarked;
