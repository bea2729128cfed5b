package io.rookery.api.config;

import io.rookery.settings.ResolvedGroupSettings;
import java.util.concurrent.CompletionStage;

/** The settings of every group, as this broker knows them. Any thread may use it, once the modules have started. */
public interface GroupSettingsInForce {
    /**
     * One look-up in a hash table, which gives the same object until the settings change. A change that another broker
     * has confirmed shows a moment later.
     */
    ResolvedGroupSettings of(String groupId);

    /**
     * For a decision that cannot be taken back: the settings with every change that any broker had confirmed before
     * the call, which {@link #of} then gives too. It waits for ZooKeeper, and fails if the group's stored settings
     * cannot be read. Calls that come together share their requests.
     */
    CompletionStage<ResolvedGroupSettings> latest(String groupId);

    /** The listener runs after any group's settings may have changed, on any thread. It must not wait. */
    void onChange(Runnable listener);

    /** Adds a check of every change that this broker is asked for. */
    void addRule(GroupRule rule);
}
