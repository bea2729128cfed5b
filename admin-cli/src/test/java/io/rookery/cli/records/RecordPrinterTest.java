package io.rookery.cli.records;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import org.junit.jupiter.api.Test;

class RecordPrinterTest {
    @Test
    void aTerminalGetsNoControlCharacter() throws IOException {
        byte[] value = "é\t\u001b[2J\r\n\u009b\u202e$1".getBytes(UTF_8);

        assertThat(print(value, true)).asString(UTF_8).isEqualTo("é\t\\x1b[2J\\r\\n\\x9b\\u202e$1\n");
        assertThat(print(new byte[] {(byte) 0x9b}, true)).asString(UTF_8).isEqualTo("\uFFFD\n");
    }

    @Test
    void aPipeGetsTheExactBytes() throws IOException {
        assertThat(print(new byte[] {0x1b, (byte) 0xff, 0}, false)).containsExactly(0x1b, 0xff, 0, '\n');
        assertThat(print(null, false)).containsExactly('\n');
    }

    private static byte[] print(byte[] value, boolean terminal) throws IOException {
        var output = new ByteArrayOutputStream();
        var printer = new RecordPrinter(output, terminal);
        printer.print(value);
        printer.flush();
        return output.toByteArray();
    }
}
