/** Follows the brokers as they start, stop and lose disks, and answers the requests that they send the controller. */
@NullMarked
package io.rookery.controller.membership;

import org.jspecify.annotations.NullMarked;
