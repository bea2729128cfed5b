/** Holds what the parts of an active controller share: its settings, its event queue and its context. */
@NullMarked
package io.rookery.controller.context;

import org.jspecify.annotations.NullMarked;
