package io.rookery.selector;

import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;

/** Bytes where they lie: a header in its batch, or a word of a filter. They are read only by index. */
record ByteSpan(ByteBuffer bytes, int at, int length) {
    static ByteSpan of(String text) {
        byte[] utf8 = text.getBytes(StandardCharsets.UTF_8);
        return new ByteSpan(ByteBuffer.wrap(utf8), 0, utf8.length);
    }

    /** Unsigned; -1 beyond the end, so that a reader needs no check of its own. */
    int get(int index) {
        return index < length ? bytes.get(at + index) & 0xff : -1;
    }

    /** By unsigned bytes, which for UTF-8 is the order of code points. It reads no further than the shorter. */
    int compare(ByteSpan other) {
        return compare(other.bytes, other.at, other.length);
    }

    int compare(ByteBuffer other, int otherAt, int otherLength) {
        int shared = Math.min(length, otherLength);
        for (int i = 0; i < shared; i++) {
            int order = Byte.compareUnsigned(bytes.get(at + i), other.get(otherAt + i));
            if (order != 0) {
                return order;
            }
        }
        return length - otherLength;
    }
}
