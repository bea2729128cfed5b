package io.rookery.network.sasl;

import io.rookery.protocol.Bytes;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** SASL PLAIN (RFC 4616). */
public final class Plain implements ServerAuthenticator {
    private static final Pattern TOKEN =
            Pattern.compile("(?<actingAs>[^\\x00]*)\\x00(?<user>[^\\x00]+)\\x00(?<password>[^\\x00]+)");

    private final PasswordCheck passwords;

    public Plain(PasswordCheck passwords) {
        this.passwords = passwords;
    }

    public static ClientAuthenticator client(String user, String password) {
        Iterator<Bytes> tokens =
                List.of(SaslTokens.of("\0" + user + "\0" + password)).iterator();
        return challenge -> tokens.hasNext() ? Optional.of(tokens.next()) : Optional.empty();
    }

    /** For a password that came by another way than SASL. */
    public boolean accepts(String user, String password) {
        try {
            passwords.check(user, password);
            return true;
        } catch (LoginFailure refused) {
            return false;
        }
    }

    @Override
    public Step next(Bytes token) {
        Matcher parts = SaslTokens.parse(TOKEN, token);
        String user = parts.group("user");
        Admission admission = passwords.check(user, parts.group("password"));
        if (!parts.group("actingAs").isEmpty() && !parts.group("actingAs").equals(user)) {
            throw new LoginFailure(user, "it asked to act as another user");
        }
        return Step.admit(Bytes.EMPTY, admission);
    }
}
