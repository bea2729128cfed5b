package io.rookery.api.plugin;

import io.rookery.network.RequestContext;
import io.rookery.registry.configs.QuotaEntity;
import java.util.Map;

/** Decides clients' quotas, in place of the rules for the stored ones. No method waits. */
public interface QuotaCallback {
    /** Clients with the same account share it. */
    record Limit(String account, double perSecond) {}

    /** By the keys under which quotas are stored. A key that is missing has no limit. */
    Map<String, Limit> limitsOf(RequestContext call);

    /** Called with all the stored quotas, at the start and after each change. */
    void follow(Map<QuotaEntity, Map<String, Double>> stored);
}
