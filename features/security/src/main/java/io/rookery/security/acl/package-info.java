/** Internal. The ACLs in force, the decisions that follow from them, and the APIs that change them. */
@NullMarked
package io.rookery.security.acl;

import org.jspecify.annotations.NullMarked;
