/** Finds topics in a bucket, and copies their objects for a new topic. The command does the rest. */
@NullMarked
package io.rookery.tiering.restore;

import org.jspecify.annotations.NullMarked;
