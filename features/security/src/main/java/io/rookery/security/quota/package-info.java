/** Clients' quotas: their use, the throttling of connections, and their APIs. */
@NullMarked
package io.rookery.security.quota;

import org.jspecify.annotations.NullMarked;
