/** The audit log, and its limits. */
@NullMarked
package io.rookery.security.audit;

import org.jspecify.annotations.NullMarked;
