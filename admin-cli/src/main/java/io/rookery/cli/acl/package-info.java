/** The verbs of {@code rookery acl}, which allow, deny, list and remove ACLs. */
@NullMarked
package io.rookery.cli.acl;

import org.jspecify.annotations.NullMarked;
