package io.rookery.tiering.store.s3;

import java.net.URI;
import java.util.Optional;

/**
 * Where a bucket is, and who asks. It needs none of the client's classes.
 *
 * @param prefix empty, or ending in a slash
 * @param endpoint empty for Amazon's
 * @param keys if they and the profile are empty, the client looks in all its usual places
 */
public record S3Location(
        String bucket,
        String prefix,
        Optional<URI> endpoint,
        Optional<String> region,
        boolean pathStyle,
        Optional<Keys> keys,
        Optional<String> profile) {
    /** An access key. */
    public record Keys(String id, String secret) {
        @Override
        public String toString() {
            return "[hidden]";
        }
    }

    /** Begins a sentence. */
    String describe() {
        return "The bucket " + bucket
                + endpoint.map(address -> " at " + address).orElse("");
    }
}
