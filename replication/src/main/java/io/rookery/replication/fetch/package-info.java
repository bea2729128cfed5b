/** Serving the fetches of consumers and followers. */
@NullMarked
package io.rookery.replication.fetch;

import org.jspecify.annotations.NullMarked;
