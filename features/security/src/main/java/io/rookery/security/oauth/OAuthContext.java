package io.rookery.security.oauth;

import io.rookery.network.WebClient;
import io.rookery.runtime.Disk;
import io.rookery.runtime.Environment;
import java.util.concurrent.atomic.LongAdder;

/**
 * What OAuth may use of its broker.
 *
 * @param failedFetches counts the attempts to get keys or a token that failed
 */
public record OAuthContext(Environment environment, Disk disk, WebClient web, LongAdder failedFetches) {
    long nowMillis() {
        return environment.clock().wallMillis();
    }
}
