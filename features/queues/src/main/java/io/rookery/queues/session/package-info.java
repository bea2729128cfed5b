/** ShareFetch and ShareAcknowledge with their sessions, and the other requests that go to a share partition's leader. */
@NullMarked
package io.rookery.queues.session;

import org.jspecify.annotations.NullMarked;
