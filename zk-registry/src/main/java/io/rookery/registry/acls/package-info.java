/** Reads and writes the ACLs under {@code /kafka-acl}, and the notices of their changes. */
@NullMarked
package io.rookery.registry.acls;

import org.jspecify.annotations.NullMarked;
