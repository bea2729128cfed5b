/** Internal. Decides where replicas should go. It is pure: a layout in, moves out, and the same moves every time. */
@NullMarked
package io.rookery.cli.plan;

import org.jspecify.annotations.NullMarked;
