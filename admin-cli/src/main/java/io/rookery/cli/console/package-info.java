/** What commands share to meet their user: safe text, tables, JSON, files, the log and the signal to stop. */
@NullMarked
package io.rookery.cli.console;

import org.jspecify.annotations.NullMarked;
