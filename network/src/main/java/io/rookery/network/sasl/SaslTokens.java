package io.rookery.network.sasl;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.rookery.protocol.Bytes;
import java.util.Base64;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Tokens that are text. */
final class SaslTokens {
    private SaslTokens() {}

    static Bytes of(String text) {
        return Bytes.wrap(text.getBytes(UTF_8));
    }

    static String text(Bytes token) {
        return token.asBuffer().toString(UTF_8);
    }

    static String base64(byte[] bytes) {
        return Base64.getEncoder().encodeToString(bytes);
    }

    static byte[] fromBase64(String text) {
        try {
            return Base64.getDecoder().decode(text);
        } catch (IllegalArgumentException malformed) {
            throw new LoginFailure("a field of the token is not Base64");
        }
    }

    static Matcher parse(Pattern form, Bytes token) {
        Matcher parts = form.matcher(text(token));
        if (!parts.matches()) {
            throw new LoginFailure("the token is malformed");
        }
        return parts;
    }
}
