package io.rookery.cli.records;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/** Splits bytes into lines without decoding them. Line ends, LF or CRLF, and a leading byte-order mark are dropped. */
final class LineReader {
    private static final byte[] BYTE_ORDER_MARK = HexFormat.of().parseHex("efbbbf");

    private final InputStream input;
    private final int longestLine;
    private final byte[] buffer = new byte[64 * 1024];
    private int position;
    private int limit;
    private boolean atStart = true;
    private boolean ended;

    LineReader(InputStream input, int longestLine) {
        this.input = input;
        this.longestLine = longestLine;
    }

    /** The next line, or null after the last. */
    byte @Nullable [] next() throws IOException {
        var line = new ByteArrayOutputStream();
        while (fill()) {
            int end = position;
            while (end < limit && buffer[end] != '\n') {
                end++;
            }
            line.write(buffer, position, end - position);
            if (line.size() > longestLine) {
                throw new IOException("It is longer than the limit of " + longestLine + " bytes.");
            }
            position = end + 1;
            if (end < limit) {
                return trim(line.toByteArray());
            }
        }
        return line.size() == 0 ? null : trim(line.toByteArray());
    }

    private boolean fill() throws IOException {
        // A terminal would wait for more input if it were read again after its end.
        if (position >= limit && !ended) {
            position = 0;
            limit = input.read(buffer);
            ended = limit < 0;
        }
        return !ended;
    }

    private byte[] trim(byte[] line) {
        int mark = BYTE_ORDER_MARK.length;
        int from = atStart && line.length >= mark && Arrays.equals(line, 0, mark, BYTE_ORDER_MARK, 0, mark) ? mark : 0;
        int to = line.length > 0 && line[line.length - 1] == '\r' ? line.length - 1 : line.length;
        atStart = false;
        return to - from == line.length ? line : Arrays.copyOfRange(line, from, to);
    }
}
