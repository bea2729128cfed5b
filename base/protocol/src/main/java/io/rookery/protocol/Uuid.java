package io.rookery.protocol;

import java.nio.ByteBuffer;
import java.util.Base64;
import java.util.random.RandomGenerator;

/** The id of a topic or a cluster. It prints as 22 characters of URL-safe base64. */
public record Uuid(long high, long low) {
    /** Stands for "no id". */
    public static final Uuid ZERO = new Uuid(0, 0);

    private static final int BYTES = 16;

    /** Never one of the low ids that Kafka reserves, nor one whose text would pass for a command-line flag. */
    public static Uuid random(RandomGenerator random) {
        while (true) {
            var id = new Uuid(random.nextLong(), random.nextLong());
            if (id.high != 0 && !id.toString().startsWith("-")) {
                return id;
            }
        }
    }

    public static Uuid parse(String text) {
        var bytes = ByteBuffer.wrap(Base64.getUrlDecoder().decode(text));
        if (bytes.remaining() != BYTES) {
            throw new IllegalArgumentException("'" + text + "' is not an id: expected 22 characters of base64");
        }
        return new Uuid(bytes.getLong(), bytes.getLong());
    }

    public boolean isZero() {
        return high == 0 && low == 0;
    }

    @Override
    public String toString() {
        return Base64.getUrlEncoder()
                .withoutPadding()
                .encodeToString(
                        ByteBuffer.allocate(BYTES).putLong(high).putLong(low).array());
    }
}
