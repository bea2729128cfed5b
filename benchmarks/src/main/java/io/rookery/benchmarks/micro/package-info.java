/** JMH benchmarks of the steps on a record's path. */
@NullMarked
package io.rookery.benchmarks.micro;

import org.jspecify.annotations.NullMarked;
