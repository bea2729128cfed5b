/** Internal. A broker's dealings with the controller: taking its commands, and asking things of it. */
@NullMarked
package io.rookery.broker.control;

import org.jspecify.annotations.NullMarked;
