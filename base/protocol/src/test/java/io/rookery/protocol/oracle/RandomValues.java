package io.rookery.protocol.oracle;

import io.rookery.protocol.ErrorCode;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** The plain values that both sides' random messages are made of. */
record RandomValues(Random random) {
    boolean oneIn(int chances) {
        return random.nextInt(chances) == 0;
    }

    /** Empty unless the type is a number, a boolean or a string. */
    Optional<Object> of(Class<?> type) {
        return Optional.ofNullable(
                switch (type.getSimpleName()) {
                    case "boolean", "Boolean" -> (Object) random.nextBoolean();
                    case "byte", "Byte" -> (Object) (byte) random.nextInt();
                    case "short", "Short" -> (Object) (short) random.nextInt();
                    case "int", "Integer" -> (Object) random.nextInt();
                    case "long", "Long" -> (Object) random.nextLong();
                    case "double", "Double" -> (Object) random.nextDouble();
                    case "String" -> string();
                    default -> null;
                });
    }

    ErrorCode error() {
        return ErrorCode.values()[random.nextInt(ErrorCode.values().length)];
    }

    byte[] bytes() {
        byte[] bytes = new byte[length()];
        random.nextBytes(bytes);
        return bytes;
    }

    <T> List<T> list(Supplier<T> element) {
        return Stream.generate(element)
                .limit(oneIn(6) ? 0 : random.nextInt(1, 3))
                .toList();
    }

    private String string() {
        int[] alphabet = "abcXYZ09-é€\uD83D\uDC26".codePoints().toArray();
        int[] chosen =
                random.ints(length(), 0, alphabet.length).map(i -> alphabet[i]).toArray();
        return new String(chosen, 0, chosen.length);
    }

    // Now and then a length needs a second byte as a varint.
    private int length() {
        return oneIn(30) ? random.nextInt(120, 140) : random.nextInt(6);
    }
}
