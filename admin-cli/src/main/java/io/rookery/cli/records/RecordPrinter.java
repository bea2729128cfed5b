package io.rookery.cli.records;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.rookery.cli.console.Printable;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import org.jspecify.annotations.Nullable;

/** Writes records as lines: the exact bytes for a program, and harmless text for a terminal. */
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
        write(value);
        output.write('\n');
    }

    void print(byte @Nullable [] key, String separator, byte @Nullable [] value) throws IOException {
        write(key);
        write(separator.getBytes(UTF_8));
        print(value);
    }

    void flush() throws IOException {
        output.flush();
    }

    private void write(byte @Nullable [] bytes) throws IOException {
        if (bytes != null) {
            output.write(terminal ? Printable.line(new String(bytes, UTF_8)).getBytes(UTF_8) : bytes);
        }
    }
}
