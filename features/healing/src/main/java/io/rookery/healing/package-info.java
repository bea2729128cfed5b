/** The module that finds and evicts dead brokers. */
@NullMarked
package io.rookery.healing;

import org.jspecify.annotations.NullMarked;
