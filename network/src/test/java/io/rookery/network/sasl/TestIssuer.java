package io.rookery.network.sasl;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.rookery.network.WebRequest;
import io.rookery.network.WebResponse;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.Signature;
import java.util.Arrays;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.LongSupplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** An OAuth issuer with a key set at /keys and a token endpoint at /token. It signs with the JDK alone. */
public final class TestIssuer {
    public static final String NAME = "https://issuer.example";
    public static final String AUDIENCE = "rookery";

    /** Every client has this secret. */
    public static final String SECRET = "hunter2";

    public final AtomicInteger keyFetches = new AtomicInteger();
    public final AtomicInteger tokensIssued = new AtomicInteger();

    private final LongSupplier wallMillis;
    private final Map<String, KeyPair> keys = new LinkedHashMap<>();
    private String signingId = "";
    private int lifetimeSeconds = 600;

    public TestIssuer(LongSupplier wallMillis) {
        this.wallMillis = wallMillis;
        rotate("first");
    }

    /** Publishes a new key beside the others, and signs with it from now on. */
    public synchronized void rotate(String keyId) {
        try {
            var generator = KeyPairGenerator.getInstance("EC");
            generator.initialize(256);
            keys.put(keyId, generator.generateKeyPair());
            signingId = keyId;
        } catch (GeneralSecurityException missing) {
            throw new IllegalStateException(missing);
        }
    }

    public synchronized void withdraw(String keyId) {
        keys.remove(keyId);
    }

    public synchronized void issueFor(int seconds) {
        lifetimeSeconds = seconds;
    }

    public synchronized String keySet() {
        return keys.entrySet().stream()
                .map(key -> {
                    // The encoded form ends with the two coordinates.
                    byte[] point = key.getValue().getPublic().getEncoded();
                    return json("{'kty':'EC','crv':'P-256','kid':'%s','x':'%s','y':'%s'}"
                            .formatted(
                                    key.getKey(),
                                    base64(Arrays.copyOfRange(point, point.length - 64, point.length - 32)),
                                    base64(Arrays.copyOfRange(point, point.length - 32, point.length))));
                })
                .collect(Collectors.joining(",", "{\"keys\":[", "]}"));
    }

    /** Here and below, JSON is written with single quotation marks. */
    public String claims(String user, int seconds) {
        long now = wallMillis.getAsLong() / 1000;
        return "{'sub':'%s','iss':'%s','aud':'%s','iat':%d,'exp':%d}"
                .formatted(user, NAME, AUDIENCE, now + Math.min(0, seconds), now + seconds);
    }

    public synchronized String token(String user) {
        return sign(claims(user, lifetimeSeconds));
    }

    public synchronized String sign(String claims) {
        return sign("{'alg':'ES256','kid':'" + signingId + "'}", claims);
    }

    public synchronized String sign(String header, String claims) {
        String content = encode(header) + "." + encode(claims);
        try {
            var signature = Signature.getInstance("SHA256withECDSAinP1363Format");
            signature.initSign(keys.get(signingId).getPrivate());
            signature.update(content.getBytes(UTF_8));
            return content + "." + base64(signature.sign());
        } catch (GeneralSecurityException missing) {
            throw new IllegalStateException(missing);
        }
    }

    public static String unsigned(String claims) {
        return encode("{'alg':'none'}") + "." + encode(claims) + ".";
    }

    public WebResponse answer(WebRequest request) {
        return answer(
                request.address().getPath(),
                request.headers().get("Authorization"),
                request.form().orElse(""));
    }

    public WebResponse answer(String path, @Nullable String authorization, String form) {
        if (path.equals("/keys")) {
            keyFetches.incrementAndGet();
            return new WebResponse(200, keySet());
        }
        if (authorization == null || !form.contains("grant_type=client_credentials")) {
            return new WebResponse(400, json("{'error':'invalid_request'}"));
        }
        String[] client =
                new String(Base64.getDecoder().decode(authorization.substring("Basic ".length())), UTF_8).split(":", 2);
        if (!client[1].equals(SECRET)) {
            return new WebResponse(401, json("{'error':'invalid_client','error_description':'not " + client[1] + "'}"));
        }
        tokensIssued.incrementAndGet();
        return new WebResponse(200, json("{'token_type':'Bearer','access_token':'" + token(client[0]) + "'}"));
    }

    public static String encode(String json) {
        return base64(json(json).getBytes(UTF_8));
    }

    public static String base64(byte[] bytes) {
        return Base64.getUrlEncoder().withoutPadding().encodeToString(bytes);
    }

    private static String json(String text) {
        return text.replace('\'', '"');
    }
}
