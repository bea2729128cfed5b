/** The commands that run servers in the foreground. */
@NullMarked
package io.rookery.cli.server;

import org.jspecify.annotations.NullMarked;
