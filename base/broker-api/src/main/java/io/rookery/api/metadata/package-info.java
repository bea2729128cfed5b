/** A broker's picture of the cluster, as the controller last sent it. */
@NullMarked
package io.rookery.api.metadata;

import org.jspecify.annotations.NullMarked;
