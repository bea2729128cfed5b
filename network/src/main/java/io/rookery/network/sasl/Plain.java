package io.rookery.network.sasl;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.rookery.protocol.Bytes;
import java.security.MessageDigest;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** SASL PLAIN (RFC 4616), for a fixed set of users. */
public final class Plain implements ServerAuthenticator {
    private static final Pattern TOKEN =
            Pattern.compile("(?<actingAs>[^\\x00]*)\\x00(?<user>[^\\x00]+)\\x00(?<password>[^\\x00]+)");

    private final Map<String, String> passwords;

    public Plain(Map<String, String> passwords) {
        this.passwords = Map.copyOf(passwords);
    }

    public static ClientAuthenticator client(String user, String password) {
        Iterator<Bytes> tokens =
                List.of(SaslTokens.of("\0" + user + "\0" + password)).iterator();
        return challenge -> tokens.hasNext() ? Optional.of(tokens.next()) : Optional.empty();
    }

    /** Its time depends on the length of the given password alone. */
    public boolean accepts(String user, String password) {
        byte[] expected = passwords.getOrDefault(user, "\0").getBytes(UTF_8);
        return MessageDigest.isEqual(password.getBytes(UTF_8), expected) && passwords.containsKey(user);
    }

    @Override
    public Step next(Bytes token) {
        Matcher parts = SaslTokens.parse(TOKEN, token);
        String user = parts.group("user");
        if (!accepts(user, parts.group("password"))) {
            throw new LoginFailure(user, passwords.containsKey(user) ? "wrong password" : "unknown user");
        }
        if (!parts.group("actingAs").isEmpty() && !parts.group("actingAs").equals(user)) {
            throw new LoginFailure(user, "it asked to act as another user");
        }
        return Step.admit(Bytes.EMPTY, user);
    }
}
