package io.rookery.tracing.note;

import static org.assertj.core.api.Assertions.assertThat;

import io.rookery.api.trace.ClientIdentity;
import io.rookery.api.trace.RangeEvent;
import io.rookery.protocol.Bytes;
import io.rookery.protocol.Principal;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;

class NoteFormatTest {
    private static final ClientIdentity CLIENT = new ClientIdentity("ä", Principal.user("u"), "h");
    private static final List<TraceNote> NOTES = List.of(
            RangeNote.of(RangeEvent.RESET, 3, "g", CLIENT, new OffsetSpan(9, -1), 990),
            new RangeNote(
                    RangeEvent.STORED,
                    3,
                    "",
                    CLIENT,
                    List.of(new OffsetSpan(1, 2), new OffsetSpan(4, 6)),
                    false,
                    900,
                    1001,
                    77,
                    2,
                    "g"),
            new CountNote(
                    3,
                    new OffsetSpan(0, 9),
                    950,
                    -1,
                    2,
                    8,
                    List.of(new OffsetSpan(5, 7)),
                    List.of(new OffsetSpan(7, 8)),
                    new CountNote.Expiries(2, 5, 6)));

    @Test
    void notesAreReadAsTheyWereWrittenAlsoInSeveralValues() {
        List<TraceNote> many =
                Collections.nCopies(5000, NOTES).stream().flatMap(List::stream).toList();

        List<Bytes> values = NoteFormat.writeNotes(many, 1000, new AtomicLong()::incrementAndGet);

        assertThat(values).hasSizeGreaterThan(1);
        assertThat(values.stream().flatMap(value -> NoteFormat.readNotes(value).orElseThrow().notes().stream()))
                .isEqualTo(many);
    }

    @Test
    void aValueOfALaterVersionOrACutOneIsNotRead() {
        byte[] bytes = NoteFormat.writeNotes(NOTES, 1000, () -> 1).get(0).toArray();
        assertThat(NoteFormat.readNotes(Bytes.wrap(Arrays.copyOf(bytes, bytes.length - 1))))
                .isEmpty();
        bytes[0] = 1;
        assertThat(NoteFormat.readNotes(Bytes.wrap(bytes))).isEmpty();
    }
}
