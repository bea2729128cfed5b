package io.rookery.selector;

import java.util.Comparator;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The type of a value in a filter. That value and the headers that it is compared with are read by the same code. */
record LiteralType<T>(String description, Function<ByteSpan, @Nullable T> reader, Comparator<T> order) {
    static final LiteralType<ByteSpan> TEXT = new LiteralType<ByteSpan>("text", bytes -> bytes, ByteSpan::compare);
    static final LiteralType<DecimalText> NUMBER =
            new LiteralType<DecimalText>("a number", DecimalText::read, DecimalText::compare);
    static final LiteralType<Boolean> BOOLEAN =
            new LiteralType<Boolean>("TRUE or FALSE", LiteralType::readBoolean, Boolean::compare);

    /** Null if the bytes are not of this type. */
    @Nullable
    T read(ByteSpan bytes) {
        return reader.apply(bytes);
    }

    private static @Nullable Boolean readBoolean(ByteSpan bytes) {
        boolean isTrue = spells(bytes, "true");
        return (isTrue || spells(bytes, "false")) ? Boolean.valueOf(isTrue) : null;
    }

    private static boolean spells(ByteSpan bytes, String lowerCase) {
        boolean same = bytes.length() == lowerCase.length();
        for (int i = 0; same && i < lowerCase.length(); i++) {
            same = Character.toLowerCase(bytes.get(i)) == lowerCase.charAt(i);
        }
        return same;
    }
}
