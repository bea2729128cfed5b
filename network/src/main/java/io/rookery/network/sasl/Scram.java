package io.rookery.network.sasl;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.rookery.protocol.Bytes;
import io.rookery.protocol.SaslMechanism;
import java.math.BigInteger;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.util.Arrays;
import java.util.Optional;
import java.util.random.RandomGenerator;
import javax.crypto.Mac;
import javax.crypto.SecretKeyFactory;
import javax.crypto.spec.PBEKeySpec;
import javax.crypto.spec.SecretKeySpec;

/** The two hashes of SCRAM (RFC 5802), and its arithmetic. As in Kafka, passwords are UTF-8 and not normalized. */
public enum Scram {
    SHA_256(SaslMechanism.SCRAM_SHA_256, 1, 256),
    SHA_512(SaslMechanism.SCRAM_SHA_512, 2, 512);

    public static final int MIN_ITERATIONS = 4096;
    public static final int MAX_ITERATIONS = 16_384;
    private static final int RANDOM_BYTES = 17;
    private static final int RANDOM_BITS = 130;

    private final SaslMechanism mechanism;
    private final byte id;
    private final int bits;

    Scram(SaslMechanism mechanism, int id, int bits) {
        this.mechanism = mechanism;
        this.id = (byte) id;
        this.bits = bits;
    }

    public static Optional<Scram> of(SaslMechanism mechanism) {
        return Arrays.stream(values())
                .filter(scram -> scram.mechanism == mechanism)
                .findFirst();
    }

    public static Optional<Scram> withId(int id) {
        return Arrays.stream(values()).filter(scram -> scram.id == id).findFirst();
    }

    public SaslMechanism mechanism() {
        return mechanism;
    }

    /** The number that requests carry. */
    public byte id() {
        return id;
    }

    public int hashBytes() {
        return bits / Byte.SIZE;
    }

    public ScramCredential credential(String password, int iterations, RandomGenerator random) {
        return credentialWithSalt(password, SaslTokens.of(nonce(random)), iterations);
    }

    /** It hashes for long. */
    public ScramCredential credentialWithSalt(String password, Bytes salt, int iterations) {
        return credential(salted(password, salt, iterations), salt, iterations);
    }

    /** One that no password opens. */
    public ScramCredential decoy(Bytes salt, int iterations) {
        Bytes noKey = Bytes.wrap(new byte[hashBytes()]);
        return new ScramCredential(salt, noKey, noKey, iterations);
    }

    public ScramCredential credential(Bytes saltedPassword, Bytes salt, int iterations) {
        return new ScramCredential(
                salt,
                Bytes.wrap(hash(clientKey(saltedPassword))),
                Bytes.wrap(hmac(saltedPassword, "Server Key")),
                iterations);
    }

    /** The slow step. */
    Bytes salted(String password, Bytes salt, int iterations) {
        try {
            return Bytes.wrap(SecretKeyFactory.getInstance("PBKDF2WithHmacSHA" + bits)
                    .generateSecret(new PBEKeySpec(password.toCharArray(), salt.toArray(), iterations, bits))
                    .getEncoded());
        } catch (GeneralSecurityException missing) {
            throw new IllegalStateException(missing);
        }
    }

    byte[] clientKey(Bytes saltedPassword) {
        return hmac(saltedPassword, "Client Key");
    }

    byte[] hmac(Bytes key, String text) {
        try {
            Mac mac = Mac.getInstance("HmacSHA" + bits);
            mac.init(new SecretKeySpec(key.toArray(), mac.getAlgorithm()));
            return mac.doFinal(text.getBytes(UTF_8));
        } catch (GeneralSecurityException missing) {
            throw new IllegalStateException(missing);
        }
    }

    byte[] hash(byte[] bytes) {
        try {
            return MessageDigest.getInstance("SHA-" + bits).digest(bytes);
        } catch (GeneralSecurityException missing) {
            throw new IllegalStateException(missing);
        }
    }

    /** Turns a client's key into its proof, and back. Both have the length of a hash. */
    byte[] mask(byte[] keyOrProof, ScramCredential credential, String transcript) {
        byte[] masked = hmac(credential.storedKey(), transcript);
        for (int i = 0; i < masked.length; i++) {
            masked[i] ^= keyOrProof[i];
        }
        return masked;
    }

    String serverFinal(ScramCredential credential, String transcript) {
        return "v=" + SaslTokens.base64(hmac(credential.serverKey(), transcript));
    }

    static String nonce(RandomGenerator random) {
        byte[] bytes = new byte[RANDOM_BYTES];
        random.nextBytes(bytes);
        return printable(bytes);
    }

    /** In the form of the salts that Kafka's admin client makes, so that ours cannot be told from them. */
    static String printable(byte[] random) {
        return new BigInteger(1, random)
                .shiftRight(random.length * Byte.SIZE - RANDOM_BITS)
                .toString(Character.MAX_RADIX);
    }
}
