/** Many calls to another broker over one connection, each answered as soon as it is done. */
@NullMarked
package io.rookery.api.peer;

import org.jspecify.annotations.NullMarked;
