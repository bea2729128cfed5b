/** Internal. The verbs of {@code rookery acl}. */
@NullMarked
package io.rookery.cli.acl;

import org.jspecify.annotations.NullMarked;
