package io.rookery.registry.embedded;

import io.rookery.registry.JaasPlaceholders;
import io.rookery.runtime.SecretPlaceholders;
import io.rookery.runtime.StartupException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.Properties;
import org.apache.zookeeper.server.NettyServerCnxnFactory;
import org.apache.zookeeper.server.quorum.QuorumPeerConfig;
import org.apache.zookeeper.server.quorum.QuorumPeerConfig.ConfigException;

/** Checks the settings of a zoo.cfg, and gives a member of an ensemble its number. */
final class ZooKeeperSetup {
    private ZooKeeperSetup() {}

    static QuorumPeerConfig prepare(Map<String, String> settings, OptionalInt id) {
        var properties = new Properties();
        settings.forEach((name, value) -> properties.setProperty(name.strip(), value.strip()));
        refuseWhatCannotWork(properties);
        refusePlaceholders(settings);
        String directory = properties.getProperty("dataDir", "");
        if (directory.isEmpty()) {
            throw new StartupException("ZooKeeper needs a folder for its data. Set dataDir.");
        }
        if (properties.containsKey("secureClientPort")) {
            // The default kind of server has no TLS.
            properties.putIfAbsent("serverCnxnFactory", NettyServerCnxnFactory.class.getName());
        }
        var config = new QuorumPeerConfig();
        try {
            if (id.isPresent()) {
                claim(Path.of(directory), id.getAsInt(), properties);
            }
            config.parseProperties(properties);
        } catch (IOException e) {
            throw new StartupException("ZooKeeper cannot use its dataDir, " + directory + ": " + e, e);
        } catch (NumberFormatException e) {
            throw new StartupException("A setting of ZooKeeper's must be a whole number. " + e.getMessage(), e);
        } catch (ConfigException | IllegalArgumentException e) {
            throw new StartupException("ZooKeeper refuses its settings: " + e.getMessage(), e);
        }
        if (config.getClientPortAddress() == null && config.getSecureClientPortAddress() == null) {
            throw new StartupException("ZooKeeper needs a port for the brokers. Set clientPort.");
        }
        return config;
    }

    /** Given a dynamic file that nobody reads, each member of an ensemble would run as a server of its own. */
    private static void refuseWhatCannotWork(Properties properties) {
        for (String name : List.of("dynamicConfigFile", "reconfigEnabled", "admin.enableServer")) {
            if (!properties.getProperty(name, "false").equalsIgnoreCase("false")) {
                throw new StartupException(
                        "This server does not support " + name + ". Remove it, or run ZooKeeper's own distribution.");
            }
        }
    }

    private static void refusePlaceholders(Map<String, String> settings) {
        settings.forEach((name, value) -> SecretPlaceholders.objection(name, value)
                .filter(objection -> name.strip().matches("(?i).*(password|superDigest)"))
                .ifPresent(objection -> {
                    throw new StartupException(objection);
                }));
        JaasPlaceholders.requireNone(
                System.getProperty("zookeeper.sasl.serverconfig", "Server"),
                settings.getOrDefault("quorum.auth.server.saslLoginContext", "QuorumServer")
                        .strip(),
                settings.getOrDefault("quorum.auth.learner.saslLoginContext", "QuorumLearner")
                        .strip());
    }

    private static void claim(Path directory, int id, Properties properties) throws IOException {
        if (!properties.containsKey("server." + id)) {
            throw new StartupException(
                    "The ensemble has no member %d. Correct the id, or add server.%d.".formatted(id, id));
        }
        Path file = Files.createDirectories(directory).resolve("myid");
        String owner = Files.exists(file) ? Files.readString(file).strip() : "";
        if (owner.isEmpty()) {
            Files.writeString(file, id + "\n");
        } else if (!owner.equals(String.valueOf(id))) {
            throw new StartupException("%s holds the data of member %s, not %d. Correct the id or dataDir."
                    .formatted(directory, owner, id));
        }
    }
}
