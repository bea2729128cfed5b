/** The healing loop as a module of the broker: its policies, its metrics, and the requests that show and steer it. */
@NullMarked
package io.rookery.healing.admin;

import org.jspecify.annotations.NullMarked;
