/** A broker's replicas: their roles, and their traffic with the controller and with each other. */
@NullMarked
package io.rookery.replication;

import org.jspecify.annotations.NullMarked;
