/** Where plug-ins live: their class loader, their threads, and the account of their failures. */
@NullMarked
package io.rookery.plugins.host;

import org.jspecify.annotations.NullMarked;
