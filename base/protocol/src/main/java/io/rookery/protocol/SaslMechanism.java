package io.rookery.protocol;

import java.util.Arrays;
import java.util.Optional;

/** A way to log in. It prints as settings and requests name it. */
public enum SaslMechanism {
    GSSAPI,
    OAUTHBEARER,
    PLAIN,
    SCRAM_SHA_256,
    SCRAM_SHA_512;

    public static Optional<SaslMechanism> named(String name) {
        return Arrays.stream(values())
                .filter(each -> each.toString().equals(name))
                .findFirst();
    }

    @Override
    public String toString() {
        return name().replace('_', '-');
    }
}
