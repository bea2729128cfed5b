/** Internal. Holds clients to their quotas, and serves the APIs that change those. */
@NullMarked
package io.rookery.security.quota;

import org.jspecify.annotations.NullMarked;
