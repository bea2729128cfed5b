/** Internal. How requests reach a broker and leave it. */
@NullMarked
package io.rookery.network;

import org.jspecify.annotations.NullMarked;
