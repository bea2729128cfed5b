package io.rookery.network.sasl;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.MessageDigest;
import java.util.Map;

/** Knows PLAIN's users. It is never called on a loop, and several threads may call it at once. */
public interface PasswordCheck {
    /** Throws a {@link LoginFailure} unless the password is the user's. */
    Admission check(String user, String password);

    /** For a fixed set of users. Its time depends on the length of the given password alone. */
    static PasswordCheck of(Map<String, String> users) {
        Map<String, String> passwords = Map.copyOf(users);
        return (user, password) -> {
            byte[] expected = passwords.getOrDefault(user, "\0").getBytes(UTF_8);
            if (!MessageDigest.isEqual(password.getBytes(UTF_8), expected) || !passwords.containsKey(user)) {
                throw new LoginFailure(user, passwords.containsKey(user) ? "wrong password" : "unknown user");
            }
            return Admission.of(user);
        };
    }
}
