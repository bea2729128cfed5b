package io.rookery.plugins.kafka;

import io.rookery.plugins.host.PluginClasses;
import io.rookery.runtime.StartupException;
import io.rookery.settings.ConfigSource;
import io.rookery.settings.NamedPlugin;
import java.io.IOException;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.kafka.common.config.ConfigData;
import org.apache.kafka.common.config.provider.ConfigProvider;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Kafka's ConfigProvider. Only the class of its failures is told, since their words may hold what it has read. */
public final class ProviderAdapter implements ConfigSource {
    private static final Logger LOG = LoggerFactory.getLogger(ProviderAdapter.class);

    private final PluginClasses classes;
    private final ConfigProvider provider;

    private ProviderAdapter(PluginClasses classes, ConfigProvider provider) {
        this.classes = classes;
        this.provider = provider;
    }

    /** The result closes the classes. */
    public static ConfigSource open(PluginClasses classes, NamedPlugin plugin, Map<String, String> parameters) {
        try (var unused = classes.enter()) {
            ConfigProvider provider = classes.instantiate(plugin, ConfigProvider.class);
            provider.configure(parameters);
            return new ProviderAdapter(classes, provider);
        } catch (Throwable failure) {
            throw new StartupException("Cannot set up the provider %s: %s"
                    .formatted(
                            plugin,
                            classes.explain(failure)
                                    .orElse("it threw " + failure.getClass().getName() + ". Check its parameters.")));
        }
    }

    @Override
    public Optional<String> find(String path, String key) throws IOException {
        try (var unused = classes.enter()) {
            return Optional.ofNullable(provider.get(path, new HashSet<>(Set.of(key))))
                    .map(ConfigData::data)
                    .map(values -> values.get(key));
        } catch (Throwable failure) {
            throw new IOException("the provider threw " + failure.getClass().getName());
        }
    }

    @Override
    public void close() {
        try (classes;
                var unused = classes.enter()) {
            provider.close();
        } catch (Throwable failure) {
            LOG.warn(
                    "A config provider threw {} as it was closed",
                    failure.getClass().getName());
        }
    }
}
