/** Record batches: reading, checking, building and compressing them, and converting formats 0 and 1. */
@NullMarked
package io.rookery.protocol.records;

import org.jspecify.annotations.NullMarked;
