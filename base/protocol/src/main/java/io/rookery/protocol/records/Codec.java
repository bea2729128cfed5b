package io.rookery.protocol.records;

import java.util.Optional;

/** How a batch's records are compressed. */
public enum Codec {
    NONE(0),
    GZIP(1),
    SNAPPY(2),
    LZ4(3),
    ZSTD(4);

    private static final Codec[] BY_ID = values();

    private final int id;

    Codec(int id) {
        this.id = id;
    }

    public static Optional<Codec> of(int id) {
        return id >= 0 && id < BY_ID.length ? Optional.of(BY_ID[id]) : Optional.empty();
    }

    /** The number in a batch's attributes. */
    public int id() {
        return id;
    }

    /** The most bytes that one compressed byte can stand for, by the format's own limits. */
    int worstInflation() {
        return switch (this) {
            case NONE -> 1;
            case GZIP -> 1032;
            case SNAPPY -> 22;
            case LZ4 -> 255;
            case ZSTD -> 32_768;
        };
    }
}
