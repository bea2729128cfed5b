/** Groups' settings: their type of config resource, and each broker's copy of them. */
@NullMarked
package io.rookery.config.group;

import org.jspecify.annotations.NullMarked;
