/** Internal. The ACLs that are stored under {@code /kafka-acl}, and the notices that announce their changes. */
@NullMarked
package io.rookery.registry.acls;

import org.jspecify.annotations.NullMarked;
