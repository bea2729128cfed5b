/** A real Rookery cluster inside a test's JVM. This package is Rookery's only public Java API. */
@NullMarked
package io.rookery.testkit;

import org.jspecify.annotations.NullMarked;
