/** The transport as a broker sees it: listeners, the sessions that serve their connections, and their settings. */
@NullMarked
package io.rookery.network;

import org.jspecify.annotations.NullMarked;
