/** What the console changes: one class for each action. */
@NullMarked
package io.rookery.console.action;

import org.jspecify.annotations.NullMarked;
