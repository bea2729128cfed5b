/** Internal. A broker's picture of the cluster, as the controller sent it, and the requests that read it. */
@NullMarked
package io.rookery.broker.metadata;

import org.jspecify.annotations.NullMarked;
