/** The rules that turn the name in a certificate or a Kerberos ticket into a user's. */
@NullMarked
package io.rookery.settings.principal;

import org.jspecify.annotations.NullMarked;
