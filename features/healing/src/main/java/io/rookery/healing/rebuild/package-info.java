/** Rebuilds on other brokers the replicas that were lost with a broker or a log directory. */
@NullMarked
package io.rookery.healing.rebuild;

import org.jspecify.annotations.NullMarked;
