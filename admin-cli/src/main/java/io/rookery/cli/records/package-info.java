/** The commands that write and read records. */
@NullMarked
package io.rookery.cli.records;

import org.jspecify.annotations.NullMarked;
