package io.rookery.cli.records;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LineReaderTest {
    @ParameterizedTest
    @ValueSource(strings = {"one\n\n two\n", "one\n\n two", "\uFEFFone\r\n\r\n two\r\n"})
    void readsTheSameLinesHoweverTheFileWasSaved(String text) throws IOException {
        assertThat(lines(text)).containsExactly("one", "", " two");
    }

    @Test
    void readsLinesThatSpanBuffers() throws IOException {
        String exact = "a".repeat(65_535);
        String longer = "b".repeat(200_000);

        assertThat(lines(exact + "\n" + longer + "\nc")).containsExactly(exact, longer, "c");
        assertThat(lines("")).isEmpty();
    }

    @Test
    void leavesBytesThatAreNotTextAlone() throws IOException {
        byte[] line = {(byte) 0xff, 0, '\r', (byte) 0x80};

        assertThat(new LineReader(new ByteArrayInputStream(line), 10).next()).isEqualTo(line);
    }

    @Test
    void refusesAnEndlessLine() {
        var endless = new InputStream() {
            @Override
            public int read() {
                return 'x';
            }
        };

        assertThatThrownBy(() -> new LineReader(endless, 1000).next()).hasMessageContaining("limit of 1000 bytes");
    }

    private static List<String> lines(String text) throws IOException {
        var reader = new LineReader(new ByteArrayInputStream(text.getBytes(UTF_8)), 1_000_000);
        List<String> lines = new ArrayList<>();
        for (byte[] line = reader.next(); line != null; line = reader.next()) {
            lines.add(new String(line, UTF_8));
        }
        return lines;
    }
}
