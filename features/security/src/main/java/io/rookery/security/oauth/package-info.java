/** Checks OAuth tokens, and gets a broker its own. It alone uses the JOSE library, which a broker without OAuth never loads. */
@NullMarked
package io.rookery.security.oauth;

import org.jspecify.annotations.NullMarked;
