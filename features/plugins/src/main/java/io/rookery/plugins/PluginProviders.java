package io.rookery.plugins;

import static java.util.Objects.requireNonNull;

import io.rookery.plugins.host.PluginClasses;
import io.rookery.plugins.kafka.ProviderAdapter;
import io.rookery.settings.ConfigSource;
import io.rookery.settings.NamedPlugin;
import io.rookery.settings.PluginSettings;
import java.util.Map;

/** Opens the config providers that are plug-ins. Each has a class loader for as long as it is asked, since no broker exists yet. */
public final class PluginProviders implements ConfigSource.Opener {
    @Override
    public ConfigSource open(String key, Map<String, String> parameters, Map<String, String> file) {
        var plugin = new NamedPlugin(NamedPlugin.Kind.CONFIG_PROVIDER, key, requireNonNull(file.get(key)));
        PluginClasses classes = PluginClasses.in(file.getOrDefault(PluginSettings.DIRECTORY.name(), ""));
        try {
            classes.load(plugin);
            return ProviderAdapter.open(classes, plugin, parameters);
        } catch (RuntimeException failure) {
            classes.close();
            throw failure;
        }
    }
}
