/** Internal. A whole cluster inside this JVM. */
@NullMarked
package io.rookery.broker.embedded;

import org.jspecify.annotations.NullMarked;
