package io.rookery.settings;

import java.io.IOException;
import java.util.Map;
import java.util.Optional;

/** What a config provider reads values from. It may block. */
public interface ConfigSource extends AutoCloseable {
    /** Opens the providers that are not built in. It is a Java service, since settings are read before any module exists. */
    interface Opener {
        /**
         * Throws a {@link StartupException} if the class cannot be used.
         *
         * @param key the setting that names the class
         * @param file the broker's file, which says where plug-ins are
         */
        ConfigSource open(String key, Map<String, String> parameters, Map<String, String> file);
    }

    /** The path may be empty. The message of a failure completes a sentence, and holds nothing that was read. */
    Optional<String> find(String path, String key) throws IOException;

    @Override
    default void close() {}
}
