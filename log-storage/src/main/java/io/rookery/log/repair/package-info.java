/** Finds the damage in a log's segments, and rewrites them with what was lost. Where the replacement comes from is the caller's business. */
@NullMarked
package io.rookery.log.repair;

import org.jspecify.annotations.NullMarked;
