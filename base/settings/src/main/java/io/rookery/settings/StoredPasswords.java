package io.rookery.settings;

import io.rookery.protocol.ApiException;
import io.rookery.protocol.ErrorCode;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.random.RandomGenerator;
import java.util.stream.Stream;

/** The secrets among a broker's stored settings, which ZooKeeper holds only encrypted. */
public final class StoredPasswords {
    private StoredPasswords() {}

    /**
     * What is stored for a text that a client sets: the text itself, unless it is a secret. It hashes for long.
     *
     * @throws ApiException with INVALID_REQUEST, for a secret that cannot be stored
     */
    public static String encrypt(BrokerSettings broker, String name, String text, RandomGenerator random) {
        if (!isPassword(name)) {
            return text;
        }
        broker.objectionToSecret(name, text).ifPresent(objection -> {
            throw new ApiException(ErrorCode.INVALID_REQUEST, objection);
        });
        String secret = broker.get(TlsSettings.ENCODER_SECRET)
                .orElseThrow(
                        () -> new ApiException(
                                ErrorCode.INVALID_REQUEST,
                                name
                                        + " is stored only encrypted. Set password.encoder.secret in the broker's server.properties, and restart the broker."));
        return PasswordEncoder.encode(ValueType.unpadded(text), secret, broker.get(TlsSettings.ENCODER_CIPHER), random);
    }

    /** Empty for a secret that the file's secrets do not open. */
    static Optional<String> decrypt(Map<String, String> file, String name, String stored) {
        return isPassword(name)
                ? Stream.of(TlsSettings.ENCODER_SECRET, TlsSettings.OLD_ENCODER_SECRET)
                        .flatMap(setting -> Stream.ofNullable(file.get(setting.name())))
                        .flatMap(secret -> PasswordEncoder.decode(stored, secret).stream())
                        .findFirst()
                : Optional.of(stored);
    }

    /** Without the secrets that cannot be opened. */
    static Map<String, String> decrypt(Map<String, String> file, Map<String, String> stored) {
        Map<String, String> plain = new TreeMap<>();
        stored.forEach((name, text) -> decrypt(file, name, text).ifPresent(opened -> plain.put(name, opened)));
        return plain;
    }

    private static boolean isPassword(String name) {
        return SettingCatalog.brokerKey(name)
                .filter(key -> key.type().dataType() == DataType.PASSWORD && SettingCatalog.isChangeable(name))
                .isPresent();
    }
}
