package io.rookery.registry.curator;

import static java.util.Objects.requireNonNull;

import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Kafka's {@code zookeeper.ssl} settings. What they leave open, ZooKeeper's own system properties may say. */
public record ZooKeeperTls(
        boolean enabled, Store keys, Store trusted, List<String> protocols, List<String> cipherSuites, Checks checks) {

    /** A file that is read again for each connection. Without a type, the end of its name decides. */
    public record Store(Optional<Path> file, Optional<String> type, Optional<String> password) {
        @Override
        public String toString() {
            return file.toString();
        }

        /** Every value is optional. */
        public static Builder builder() {
            return new Builder();
        }

        /** Takes the values by name. */
        public static final class Builder {
            private Optional<Path> file = Optional.empty();
            private Optional<String> type = Optional.empty();
            private Optional<String> password = Optional.empty();

            private Builder() {}

            public Builder file(Optional<Path> value) {
                file = value;
                return this;
            }

            public Builder type(Optional<String> value) {
                type = value;
                return this;
            }

            public Builder password(Optional<String> value) {
                password = value;
                return this;
            }

            public Store build() {
                return new Store(file, type, password);
            }
        }
    }

    /** What is checked of a server's certificate, besides its issuer. */
    public record Checks(boolean hostName, boolean revocationLists, boolean ocsp) {
        /** Every value must be given. */
        public static Builder builder() {
            return new Builder();
        }

        /** Takes the values by name. */
        public static final class Builder {
            private @Nullable Boolean hostName;
            private @Nullable Boolean revocationLists;
            private @Nullable Boolean ocsp;

            private Builder() {}

            public Builder hostName(boolean value) {
                hostName = value;
                return this;
            }

            public Builder revocationLists(boolean value) {
                revocationLists = value;
                return this;
            }

            public Builder ocsp(boolean value) {
                ocsp = value;
                return this;
            }

            public Checks build() {
                return new Checks(
                        requireNonNull(hostName, "hostName"),
                        requireNonNull(revocationLists, "revocationLists"),
                        requireNonNull(ocsp, "ocsp"));
            }
        }
    }

    /** Every value must be given. */
    public static Builder builder() {
        return new Builder();
    }

    /** Takes the values by name. */
    public static final class Builder {
        private @Nullable Boolean enabled;
        private @Nullable Store keys;
        private @Nullable Store trusted;
        private @Nullable List<String> protocols;
        private @Nullable List<String> cipherSuites;
        private @Nullable Checks checks;

        private Builder() {}

        public Builder enabled(boolean value) {
            enabled = value;
            return this;
        }

        public Builder keys(Store value) {
            keys = value;
            return this;
        }

        public Builder trusted(Store value) {
            trusted = value;
            return this;
        }

        public Builder protocols(List<String> value) {
            protocols = value;
            return this;
        }

        public Builder cipherSuites(List<String> value) {
            cipherSuites = value;
            return this;
        }

        public Builder checks(Checks value) {
            checks = value;
            return this;
        }

        public ZooKeeperTls build() {
            return new ZooKeeperTls(
                    requireNonNull(enabled, "enabled"),
                    requireNonNull(keys, "keys"),
                    requireNonNull(trusted, "trusted"),
                    requireNonNull(protocols, "protocols"),
                    requireNonNull(cipherSuites, "cipherSuites"),
                    requireNonNull(checks, "checks"));
        }
    }
}
