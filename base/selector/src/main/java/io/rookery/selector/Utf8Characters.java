package io.rookery.selector;

/**
 * Reads characters from bytes that may not be UTF-8, without the copy that the JDK's decoder makes. Each byte that is
 * not part of a valid sequence is one character, {@link #INVALID}.
 */
final class Utf8Characters {
    static final int INVALID = -1;
    private static final int MAX_WIDTH = 4;

    private Utf8Characters() {}

    /** The code point that begins at the index. */
    static int at(ByteSpan text, int index) {
        int first = text.get(index);
        if (first < 0x80) {
            return first;
        }
        int width = Integer.numberOfLeadingZeros(~(first << 24));
        if (width == 1 || width > MAX_WIDTH) {
            return INVALID;
        }
        int character = first & (0x7f >> width);
        for (int i = 1; i < width; i++) {
            int next = text.get(index + i);
            if ((next & 0xc0) != 0x80) {
                return INVALID;
            }
            character = (character << 6) | (next & 0x3f);
        }
        boolean isSurrogate = character >= Character.MIN_SURROGATE && character <= Character.MAX_SURROGATE;
        return width(character) != width || isSurrogate || character > Character.MAX_CODE_POINT ? INVALID : character;
    }

    /** In bytes. */
    static int width(int character) {
        if (character < 0x800) {
            return character < 0x80 ? 1 : 2;
        }
        return character < 0x10000 ? 3 : MAX_WIDTH;
    }

    /** Where the character begins that ends at the index. */
    static int before(ByteSpan text, int index) {
        for (int width = 2; width <= Math.min(MAX_WIDTH, index); width++) {
            if (width(at(text, index - width)) == width) {
                return index - width;
            }
        }
        return index - 1;
    }
}
