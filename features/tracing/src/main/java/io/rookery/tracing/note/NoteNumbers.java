package io.rookery.tracing.note;

import io.netty.buffer.ByteBuf;

/** Zigzag varints, as in a record. */
public final class NoteNumbers {
    private NoteNumbers() {}

    public static void write(ByteBuf output, long... numbers) {
        for (long number : numbers) {
            long rest = (number << 1) ^ (number >> 63);
            for (; (rest & ~0x7fL) != 0; rest >>>= 7) {
                output.writeByte((int) (rest & 0x7f) | 0x80);
            }
            output.writeByte((int) rest);
        }
    }

    public static long read(ByteBuf input) {
        long zigzag = 0;
        for (int shift = 0; true; shift += 7) {
            byte next = input.readByte();
            zigzag |= (next & 0x7fL) << shift;
            if (next >= 0) {
                return (zigzag >>> 1) ^ -(zigzag & 1);
            }
        }
    }

    public static int readInt(ByteBuf input) {
        return (int) read(input);
    }
}
