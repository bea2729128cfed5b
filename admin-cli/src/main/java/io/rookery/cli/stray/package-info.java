/** The logs that brokers have set aside. */
@NullMarked
package io.rookery.cli.stray;

import org.jspecify.annotations.NullMarked;
