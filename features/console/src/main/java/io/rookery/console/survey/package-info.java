/** Internal. Learns the groups, their lag and the running moves by asking the brokers, as a client would. */
@NullMarked
package io.rookery.console.survey;

import org.jspecify.annotations.NullMarked;
