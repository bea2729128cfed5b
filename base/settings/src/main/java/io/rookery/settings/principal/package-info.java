/** The rules that turn a certificate's subject or a Kerberos principal into a user. */
@NullMarked
package io.rookery.settings.principal;

import org.jspecify.annotations.NullMarked;
