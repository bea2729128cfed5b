package io.rookery.protocol.records;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RecordMatcherTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            order-1  |            |           | 0
            order    |            |           |
                     | region     |           | 0 1
                     | region=eu  |           | 0
                     | region=    |           |
                     | sum=a=b    |           | 0
                     | empty=     |           | 1
                     |            | GRÜß      |
                     |            | GRüß      | 0
                     |            | order     | 0 2
                     |            | a=b       | 0
                     |            | region    |
                     |            | aab       | 1
            order-12 |            | order     | 2
            order-12 | region     |           |
                     |            |           | 0 1 2
            """)
    void allConditionsMustHold(String key, String header, String text, String offsets) {
        RecordMatcher matcher = RecordMatcher.ANY;
        matcher = key == null ? matcher : matcher.withKey(key);
        matcher = header == null ? matcher : matcher.withHeader(header);
        matcher = text == null ? matcher : matcher.withText(text);

        for (Codec codec : List.of(Codec.NONE, Codec.GZIP)) {
            ByteBuf batch = new BatchBuilder(Compression.of(codec))
                    .add(
                            0,
                            utf8("order-1"),
                            utf8("Grüße"),
                            List.of(
                                    RecordHeader.of("region", "us"),
                                    RecordHeader.of("region", "eu"),
                                    RecordHeader.of("sum", "a=b")))
                    .add(
                            0,
                            null,
                            utf8("aaab"),
                            List.of(new RecordHeader(utf8("region"), null), RecordHeader.of("empty", "")))
                    .add(0, utf8("order-12"), null)
                    .build();
            List<String> found = new ArrayList<>();
            try (var record = RecordCursor.open(RecordBatch.first(batch))) {
                while (record.next()) {
                    if (matcher.matches(record)) {
                        found.add(String.valueOf(record.offset()));
                    }
                }
            }
            assertThat(String.join(" ", found)).isEqualTo(requireNonNullElse(offsets, ""));
        }
    }

    private static ByteBuf utf8(String text) {
        return Unpooled.wrappedBuffer(text.getBytes(UTF_8));
    }
}
