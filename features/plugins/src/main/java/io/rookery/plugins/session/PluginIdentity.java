package io.rookery.plugins.session;

import io.rookery.api.plugin.QuotaCallback;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What plug-ins have made of a connection's client. It travels as the details of its requests' principal.
 *
 * @param built the details that the principal had before, which are a principal builder's own object if there is one
 */
public record PluginIdentity(@Nullable Object built, Map<String, QuotaCallback.Limit> limits) {}
