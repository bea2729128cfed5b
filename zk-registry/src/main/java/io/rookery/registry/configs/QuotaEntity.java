package io.rookery.registry.configs;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLDecoder;
import java.net.URLEncoder;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Whom a quota is for: a user, a client id, a user with a client id, or an address. */
public record QuotaEntity(Name user, Name client, Name address) implements Comparable<QuotaEntity> {
    static final String USERS = "users";
    static final String CLIENTS = "clients";
    private static final String ADDRESSES = "ips";

    public QuotaEntity(Name user, Name client) {
        this(user, client, Name.NONE);
    }

    public static QuotaEntity ofAddress(Name address) {
        return new QuotaEntity(Name.NONE, Name.NONE, address);
    }

    /** One part of an entity, as its znode is named. */
    public record Name(String encoded) {
        /** The entity does not have this part. */
        public static final Name NONE = new Name("");

        /** Each user or client id that has no quota of its own. */
        public static final Name DEFAULT = new Name("<default>");

        /** Null stands for the default, as on the wire. */
        public static Name of(@Nullable String text) {
            return text == null
                    ? DEFAULT
                    : new Name(
                            URLEncoder.encode(text, UTF_8).replace("*", "%2A").replace("+", "%20"));
        }

        public @Nullable String text() {
            try {
                return equals(DEFAULT) ? null : URLDecoder.decode(encoded, UTF_8);
            } catch (IllegalArgumentException madeByHand) {
                return encoded;
            }
        }

        public boolean isGiven() {
            return !equals(NONE);
        }

        public boolean canBeStored() {
            return !encoded.matches("\\.{0,2}");
        }
    }

    static Optional<QuotaEntity> of(ConfigEntity entity) {
        List<Name> names = Stream.of(entity.name().split("/" + CLIENTS + "/", 2))
                .map(Name::new)
                .toList();
        return switch (entity.type()) {
            case USERS -> Optional.of(new QuotaEntity(names.get(0), names.size() > 1 ? names.get(1) : Name.NONE));
            case CLIENTS -> Optional.of(new QuotaEntity(Name.NONE, names.get(0)));
            case ADDRESSES -> Optional.of(ofAddress(names.get(0)));
            default -> Optional.empty();
        };
    }

    ConfigEntity stored() {
        if (address.isGiven()) {
            return new ConfigEntity(ADDRESSES, address.encoded());
        }
        if (!user.isGiven()) {
            return new ConfigEntity(CLIENTS, client.encoded());
        }
        return new ConfigEntity(
                USERS, user.encoded() + (client.isGiven() ? "/" + CLIENTS + "/" + client.encoded() : ""));
    }

    @Override
    public int compareTo(QuotaEntity other) {
        return Comparator.comparing((QuotaEntity entity) -> entity.address.encoded())
                .thenComparing(entity -> entity.user.encoded())
                .thenComparing(entity -> entity.client.encoded())
                .compare(this, other);
    }
}
