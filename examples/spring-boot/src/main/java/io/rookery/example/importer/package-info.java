/** A Spring Boot application that copies the lines of files into a topic. It knows nothing of Rookery. */
@NullMarked
package io.rookery.example.importer;

import org.jspecify.annotations.NullMarked;
