/** Internal. What the parts of one term of office share: the settings, the queue of events and the cluster's picture. */
@NullMarked
package io.rookery.controller.context;

import org.jspecify.annotations.NullMarked;
