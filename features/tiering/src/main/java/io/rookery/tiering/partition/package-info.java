/**
 * What a broker does for each tiered replica. A leader uploads and deletes, and every replica reads and offloads. Unless
 * a class says otherwise, the tiering lane owns its state.
 */
@NullMarked
package io.rookery.tiering.partition;

import org.jspecify.annotations.NullMarked;
