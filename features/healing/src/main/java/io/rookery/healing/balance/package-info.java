/** Measures the brokers' load, and has the controller even it out a few partitions at a time. */
@NullMarked
package io.rookery.healing.balance;

import org.jspecify.annotations.NullMarked;
