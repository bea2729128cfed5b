/** Delegation tokens: their four APIs, their lifetimes, and the accounts that they are to SCRAM. */
@NullMarked
package io.rookery.security.token;

import org.jspecify.annotations.NullMarked;
