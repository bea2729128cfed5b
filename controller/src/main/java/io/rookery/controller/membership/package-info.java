/** Internal. The brokers: their coming and going, their failed disks, and the requests that they send the controller. */
@NullMarked
package io.rookery.controller.membership;

import org.jspecify.annotations.NullMarked;
