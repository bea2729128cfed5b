package io.rookery.plugins;

import io.rookery.api.plugin.LoginPlugins;
import io.rookery.plugins.host.PluginHost;
import io.rookery.plugins.kafka.CallbackHandlerAdapter;
import io.rookery.settings.BrokerSettings;
import java.util.concurrent.Executor;

/** The callback handlers of a broker's listeners. */
public record PluginLogins(PluginHost host) implements LoginPlugins {
    @Override
    public Executor threads() {
        return host.threads(PluginHost.Pool.LOGINS);
    }

    @Override
    public void requireLoadable(BrokerSettings settings) {
        PluginCheck.needed(settings).forEach(plugin -> host.classes().load(plugin));
    }

    @Override
    public CallbackHandler open(Use use) {
        return CallbackHandlerAdapter.open(host, use);
    }
}
