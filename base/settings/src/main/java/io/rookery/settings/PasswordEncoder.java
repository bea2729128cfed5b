package io.rookery.settings;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.GeneralSecurityException;
import java.security.spec.AlgorithmParameterSpec;
import java.util.Base64;
import java.util.Map;
import java.util.Optional;
import java.util.random.RandomGenerator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.crypto.Cipher;
import javax.crypto.SecretKeyFactory;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.IvParameterSpec;
import javax.crypto.spec.PBEKeySpec;
import javax.crypto.spec.SecretKeySpec;

/** Encrypts a stored password under password.encoder.secret, in Kafka's format, which names its own algorithms. */
final class PasswordEncoder {
    private static final String HEADER = "keyFactoryAlgorithm:PBKDF2WithHmacSHA512,keyLength:128,iterations:4096"
            + ",cipherAlgorithm:%s,authenticationTagLength:128,salt:%s,initializationVector:%s,passwordLength:%d";
    private static final int SALT_BYTES = 32;
    private static final int NONCE_BYTES = 16;

    private PasswordEncoder() {}

    /** Kafka reads only the kind of cipher that its own settings name. */
    static String encode(String password, String secret, String algorithm, RandomGenerator random) {
        String header = HEADER.formatted(
                algorithm, randomText(SALT_BYTES, random), randomText(NONCE_BYTES, random), password.length());
        try {
            byte[] encrypted =
                    cipher(Cipher.ENCRYPT_MODE, fields(header), secret).doFinal(password.getBytes(UTF_8));
            return header + ",encryptedPassword:" + Base64.getEncoder().encodeToString(encrypted);
        } catch (GeneralSecurityException refused) {
            throw new IllegalStateException("Every JDK has " + algorithm, refused);
        }
    }

    /** Empty if the text is malformed, or was encrypted under another secret. */
    static Optional<String> decode(String encoded, String secret) {
        try {
            Map<String, String> fields = fields(encoded);
            var password = new String(
                    cipher(Cipher.DECRYPT_MODE, fields, secret).doFinal(bytes(fields, "encryptedPassword")), UTF_8);
            return Optional.of(password).filter(text -> text.length() == number(fields, "passwordLength"));
        } catch (GeneralSecurityException | IllegalArgumentException | IllegalStateException unreadable) {
            return Optional.empty();
        }
    }

    private static Cipher cipher(int mode, Map<String, String> fields, String secret) throws GeneralSecurityException {
        var stretching = new PBEKeySpec(
                secret.toCharArray(), bytes(fields, "salt"), number(fields, "iterations"), number(fields, "keyLength"));
        byte[] key = SecretKeyFactory.getInstance(text(fields, "keyFactoryAlgorithm"))
                .generateSecret(stretching)
                .getEncoded();
        byte[] nonce = bytes(fields, "initializationVector");
        String algorithm = text(fields, "cipherAlgorithm");
        AlgorithmParameterSpec parameters = algorithm.contains("/GCM/")
                ? new GCMParameterSpec(number(fields, "authenticationTagLength"), nonce)
                : new IvParameterSpec(nonce);
        Cipher cipher = Cipher.getInstance(algorithm);
        cipher.init(mode, new SecretKeySpec(key, algorithm.split("/", 2)[0]), parameters);
        return cipher;
    }

    private static Map<String, String> fields(String encoded) {
        return Stream.of(encoded.split(","))
                .map(field -> field.split(":", 2))
                .filter(parts -> parts.length == 2)
                .collect(Collectors.toMap(parts -> parts[0].strip(), parts -> parts[1].strip()));
    }

    private static String text(Map<String, String> fields, String name) {
        return fields.getOrDefault(name, "");
    }

    private static int number(Map<String, String> fields, String name) {
        return Integer.parseInt(text(fields, name));
    }

    private static byte[] bytes(Map<String, String> fields, String name) {
        return Base64.getDecoder().decode(text(fields, name));
    }

    private static String randomText(int length, RandomGenerator random) {
        var bytes = new byte[length];
        random.nextBytes(bytes);
        return Base64.getEncoder().encodeToString(bytes);
    }
}
