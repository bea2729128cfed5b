/** Who is at the other end: each listener's certificates and logins, and the SCRAM users. */
@NullMarked
package io.rookery.security.login;

import org.jspecify.annotations.NullMarked;
