package io.rookery.api.route;

import io.rookery.network.RequestContext;
import org.jspecify.annotations.Nullable;

/** Knows who may do what. */
public interface Authorizer {
    /** Returns the earlier rights of the same connection while they hold. */
    Rights rightsOf(RequestContext request, @Nullable Rights earlier);
}
