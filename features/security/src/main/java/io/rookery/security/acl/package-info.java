/** The ACLs in force, and the APIs that describe and change them. */
@NullMarked
package io.rookery.security.acl;

import org.jspecify.annotations.NullMarked;
