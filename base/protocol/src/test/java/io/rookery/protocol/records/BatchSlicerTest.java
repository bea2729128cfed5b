package io.rookery.protocol.records;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class BatchSlicerTest {
    @ParameterizedTest
    @EnumSource(Codec.class)
    void aSliceHasItsRecordsAsTheyWere(Codec codec) {
        var builder = new BatchBuilder(Compression.of(codec));
        for (int index = 0; index < 40; index++) {
            builder.add(5000 - index, null, null, List.of(RecordHeader.of("n", "v" + index)));
        }
        RecordBatch whole = RecordBatch.first(builder.build());
        whole.place(100, 7);
        RecordBatch compacted =
                RecordBatch.first(BatchFilter.retain(whole, record -> record.offset() != 102, OptionalLong.empty()));

        RecordBatch slice = RecordBatch.first(
                BatchSlicer.of(compacted, 1 << 20).orElseThrow().slice(101, 103, 138, 138));

        List<String> records = new ArrayList<>();
        try (var cursor = RecordCursor.open(slice)) {
            while (cursor.next()) {
                RecordHeader.allOf(cursor)
                        .forEach(header -> records.add(cursor.offset() + " " + cursor.timestamp() + " "
                                + header.value().toString(UTF_8)));
            }
        }
        assertThat(records).containsExactly("101 4999 v1", "103 4997 v3", "138 4962 v38");
        assertThat(slice.hasValidChecksum()).isTrue();
        assertThat(List.of(slice.lastOffset(), slice.leaderEpoch(), slice.codecId()))
                .isEqualTo(List.of(138L, 7, 0));
        assertThat(BatchSlicer.of(whole, 200)).isEmpty();
    }
}
