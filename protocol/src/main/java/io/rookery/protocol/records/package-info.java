/** Internal. Record batches of format 2: reading, checking, building and compressing them. */
@NullMarked
package io.rookery.protocol.records;

import org.jspecify.annotations.NullMarked;
