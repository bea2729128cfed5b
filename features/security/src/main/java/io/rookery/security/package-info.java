/** The module that joins logins, ACLs, quotas and the audit log to a broker. */
@NullMarked
package io.rookery.security;

import org.jspecify.annotations.NullMarked;
