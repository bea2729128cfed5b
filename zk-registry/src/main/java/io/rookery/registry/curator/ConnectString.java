package io.rookery.registry.curator;

import io.rookery.runtime.StartupException;
import java.util.Objects;
import org.apache.zookeeper.client.ConnectStringParser;

/** The two parts of {@code zookeeper.connect}. The chroot is empty or an absolute path. */
record ConnectString(String servers, String chroot) {
    static ConnectString parse(String text) {
        try {
            var parsed = new ConnectStringParser(text.strip());
            if (parsed.getServerAddresses().isEmpty()) {
                throw new IllegalArgumentException("it names no server");
            }
            return new ConnectString(
                    text.strip().split("/", 2)[0], Objects.requireNonNullElse(parsed.getChrootPath(), ""));
        } catch (IllegalArgumentException malformed) {
            throw new StartupException(
                    "zookeeper.connect is '%s', which is not valid (%s). Give host:port pairs and an optional path, as in zk1:2181,zk2:2181/kafka."
                            .formatted(text, malformed.getMessage()),
                    malformed);
        }
    }

    String resolve(String path) {
        return path.equals("/") && !chroot.isEmpty() ? chroot : chroot + path;
    }
}
