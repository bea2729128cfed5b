/** Internal. An operator's requests about what a broker stores, and the rates at which it copies that. */
@NullMarked
package io.rookery.broker.storage;

import org.jspecify.annotations.NullMarked;
