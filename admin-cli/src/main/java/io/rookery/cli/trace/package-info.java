/** The verbs that tell what happened to a record, and whether a topic's groups have missed any. */
@NullMarked
package io.rookery.cli.trace;

import org.jspecify.annotations.NullMarked;
