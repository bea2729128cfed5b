/** Creates topics, adds partitions to them and deletes them. */
@NullMarked
package io.rookery.controller.topic;

import org.jspecify.annotations.NullMarked;
