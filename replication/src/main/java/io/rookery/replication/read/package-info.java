/** How features read a hosted replica, and how expired records are left out of what is read. */
@NullMarked
package io.rookery.replication.read;

import org.jspecify.annotations.NullMarked;
