/** The verbs of {@code rookery znodes}, which back up and restore a cluster's znodes and set their ACLs. */
@NullMarked
package io.rookery.cli.znodes;

import org.jspecify.annotations.NullMarked;
