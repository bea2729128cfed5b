package io.rookery.registry;

import io.rookery.runtime.SecretPlaceholders;
import io.rookery.runtime.StartupException;
import java.util.stream.Stream;
import javax.security.auth.login.Configuration;

/** Checks the sections of the JVM's JAAS file that ZooKeeper's client or server reads. */
public final class JaasPlaceholders {
    private JaasPlaceholders() {}

    /** Throws a {@link StartupException} for a placeholder. Any other fault is left to the file's reader. */
    public static void requireNone(String... sections) {
        Configuration file;
        try {
            file = Configuration.getConfiguration();
        } catch (SecurityException unreadable) {
            // The JDK's own words quote the placeholder, which may be a part of a password.
            if (String.valueOf(unreadable.getMessage()).matches("(?is).*unable to expand.*")) {
                throw new StartupException(SecretPlaceholders.unresolvedIn("The JAAS file"));
            }
            return;
        }
        for (String section : sections) {
            Stream.ofNullable(file.getAppConfigurationEntry(section))
                    .flatMap(Stream::of)
                    .flatMap(module -> module.getOptions().values().stream())
                    .flatMap(value ->
                            SecretPlaceholders.objection("The JAAS file's section " + section, value.toString())
                                    .stream())
                    .findFirst()
                    .ifPresent(objection -> {
                        throw new StartupException(objection);
                    });
        }
    }
}
