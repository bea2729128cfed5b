/** The verbs about damaged records. */
@NullMarked
package io.rookery.cli.scrub;

import org.jspecify.annotations.NullMarked;
