/** The parts of an ACL, with their codes on the wire. */
@NullMarked
package io.rookery.protocol.acl;

import org.jspecify.annotations.NullMarked;
