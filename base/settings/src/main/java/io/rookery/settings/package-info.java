/** Internal. Broker and topic settings: each declared once, then checked, resolved and described from that. */
@NullMarked
package io.rookery.settings;

import org.jspecify.annotations.NullMarked;
