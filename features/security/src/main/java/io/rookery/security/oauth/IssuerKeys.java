package io.rookery.security.oauth;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.runtime.Disk;
import io.rookery.runtime.Quoting;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.atomic.AtomicInteger;
import org.jose4j.json.JsonUtil;
import org.jose4j.jwk.JsonWebKey;
import org.jose4j.jwk.JsonWebKeySet;
import org.jose4j.jwk.PublicJsonWebKey;
import org.jose4j.lang.JoseException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The keys that tokens are signed with. Those last read stay in force for as long as no others can be had. */
public final class IssuerKeys {
    private static final Logger LOG = LoggerFactory.getLogger(IssuerKeys.class);
    private static final long SPACING_MILLIS = 5000;
    private static final long FILE_SPACING_MILLIS = 100;
    private static final long FILE_REFRESH_MILLIS = 5000;
    private static final int MAX_WAITING = 1000;

    private final IssuerEndpoint endpoint;
    private final RefreshLoop loop;
    private final AtomicInteger waiting = new AtomicInteger();
    private volatile List<JsonWebKey> keys = List.of();

    /** It begins to fetch at once. */
    public static IssuerKeys follow(
            IssuerEndpoint endpoint, long refreshMillis, RetryBackoff backoff, OAuthContext context) {
        var keys = new IssuerKeys(
                endpoint,
                endpoint.isFile() ? Math.min(refreshMillis, FILE_REFRESH_MILLIS) : refreshMillis,
                backoff,
                context);
        keys.loop.soon();
        return keys;
    }

    private IssuerKeys(IssuerEndpoint endpoint, long refreshMillis, RetryBackoff backoff, OAuthContext context) {
        this.endpoint = endpoint;
        loop = new RefreshLoop(
                "the OAuth keys from " + endpoint,
                () -> endpoint.read(context).thenApply(json -> {
                    adopt(json);
                    return refreshMillis;
                }),
                backoff,
                endpoint.isFile() ? FILE_SPACING_MILLIS : SPACING_MILLIS,
                context);
    }

    /** Throws unless the file holds a key set. It waits for the disk. */
    public static void checkFile(IssuerEndpoint file, Disk disk) throws IOException {
        parse(file.readFile(disk), true);
    }

    List<JsonWebKey> current() {
        return keys;
    }

    /**
     * Completes at once if the key is known, and otherwise after the next fetch, whatever that brings. Kafka's clients
     * give up on a refused login, so one whose key is new waits for it.
     */
    CompletionStage<?> lookFor(@Nullable String keyId) {
        if (keys.stream().anyMatch(key -> keyId == null || keyId.equals(key.getKeyId()))) {
            return completedFuture(null);
        }
        if (waiting.incrementAndGet() > MAX_WAITING) {
            waiting.decrementAndGet();
            return CompletableFuture.failedStage(new IOException("too many logins are waiting for unknown keys"));
        }
        return loop.soon().whenComplete((fetched, failure) -> waiting.decrementAndGet());
    }

    void close() {
        loop.stop();
    }

    private void adopt(String json) {
        try {
            List<JsonWebKey> fetched = parse(json, endpoint.isFile());
            if (!ids(fetched).equals(ids(keys))) {
                LOG.info("The OAuth keys from {} are now {}", endpoint, Quoting.quote(String.join(", ", ids(fetched))));
            }
            keys = fetched;
        } catch (IOException unusable) {
            throw new CompletionException(unusable);
        }
    }

    /** A shared secret that anybody can fetch proves nothing, so only a file may hold one. */
    private static List<JsonWebKey> parse(String json, boolean isPrivate) throws IOException {
        try {
            List<JsonWebKey> usable = new JsonWebKeySet(json)
                    .getJsonWebKeys().stream()
                            .filter(key -> isPrivate || key instanceof PublicJsonWebKey)
                            .toList();
            // Only a set that is plainly empty withdraws every key.
            if (usable.isEmpty() && !List.of().equals(JsonUtil.parseJson(json).get("keys"))) {
                throw new IOException("none of its keys can be used");
            }
            return usable;
        } catch (JoseException | RuntimeException malformed) {
            // The library's words may quote the text, and a file can be any that the broker may read.
            throw new IOException("it is not a JSON Web Key Set");
        }
    }

    private static List<String> ids(List<JsonWebKey> keys) {
        return keys.stream().map(key -> String.valueOf(key.getKeyId())).sorted().toList();
    }
}
