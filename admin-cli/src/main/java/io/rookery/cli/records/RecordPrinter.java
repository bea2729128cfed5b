package io.rookery.cli.records;

import io.rookery.cli.console.Printable;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import org.jspecify.annotations.Nullable;

/** Writes values as lines: the exact bytes for a program, and harmless text for a terminal. */
final class RecordPrinter {
    private final OutputStream output;
    private final boolean terminal;

    RecordPrinter(OutputStream output, boolean terminal) {
        this.output = new BufferedOutputStream(output, 64 * 1024);
        this.terminal = terminal;
    }

    /** Whether the reader has had enough, as {@code head} does. Java tells only by the message. */
    static boolean isClosedPipe(IOException failure) {
        return "Broken pipe".equals(failure.getMessage());
    }

    void print(byte @Nullable [] value) throws IOException {
        if (value != null) {
            output.write(terminal ? harmless(value) : value);
        }
        output.write('\n');
    }

    void flush() throws IOException {
        output.flush();
    }

    private static byte[] harmless(byte[] value) {
        return Printable.line(new String(value, StandardCharsets.UTF_8)).getBytes(StandardCharsets.UTF_8);
    }
}
