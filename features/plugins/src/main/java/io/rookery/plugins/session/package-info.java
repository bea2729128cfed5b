/** Holds a connection's requests, in their order, while a plug-in is asked about them off the event loop. */
@NullMarked
package io.rookery.plugins.session;

import org.jspecify.annotations.NullMarked;
