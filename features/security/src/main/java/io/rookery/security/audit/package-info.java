/** Internal. The record of denials, failed logins and administrative changes. */
@NullMarked
package io.rookery.security.audit;

import org.jspecify.annotations.NullMarked;
