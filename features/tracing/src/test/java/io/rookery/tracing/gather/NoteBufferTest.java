package io.rookery.tracing.gather;

import static org.assertj.core.api.Assertions.assertThat;

import io.rookery.api.trace.ClientIdentity;
import io.rookery.api.trace.RangeEvent;
import io.rookery.protocol.Uuid;
import io.rookery.tracing.note.OffsetSet;
import io.rookery.tracing.note.OffsetSpan;
import io.rookery.tracing.note.RangeNote;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class NoteBufferTest implements NoteSink {
    private static final Uuid TOPIC = new Uuid(1, 2);

    private final NoteBuffer buffer = new NoteBuffer(this, ClientIdentity.NONE);
    private boolean hasRoom = true;
    private int enlistments;

    @Test
    void acknowledgementsInAnyOrderStayExact() {
        List<Long> offsets = new ArrayList<>(LongStream.range(0, 3000)
                .filter(offset -> offset % 7 > 0)
                .boxed()
                .toList());
        Collections.shuffle(offsets, new Random(20));

        offsets.forEach(offset -> buffer.queued(RangeEvent.ACCEPTED, "g", TOPIC, 0, offset, offset + 1, 1, ""));

        List<RangeNote> notes = drain();
        assertThat(notes).allMatch(RangeNote::isExact);
        assertThat(OffsetSet.of(notes.stream()
                                .flatMap(note -> note.spans().stream())
                                .toList())
                        .spans())
                .isEqualTo(OffsetSet.of(offsets.stream()
                                .map(offset -> new OffsetSpan(offset, offset + 1))
                                .toList())
                        .spans());
        assertThat(enlistments).isEqualTo(1);
    }

    @Test
    void aProducerThatTakesTurnsWithOthersHasOneNote() {
        LongStream.range(0, 10_000).forEach(turn -> buffer.stored(TOPIC, 0, 2 * turn, 2 * turn + 1, 0, -1));

        assertThat(drain())
                .singleElement()
                .matches(note -> !note.isExact() && note.spans().equals(List.of(new OffsetSpan(0, 19_999))));
    }

    @Test
    void aJumpIsSeenAcrossIntervalsAndEndlessJumpsAreBounded() {
        buffer.fetched(TOPIC, 0, 0, 5);
        buffer.fetched(TOPIC, 0, 5, 8);
        assertThat(drain()).singleElement().matches(note -> note.isExact() && note.to() == 8 && !note.isJump());

        LongStream.range(1, 1000).forEach(jump -> buffer.fetched(TOPIC, 0, 20 * jump, 20 * jump + 1));

        assertThat(drain()).hasSize(64).first().matches(note -> note.isJump() && note.number() == 8);
    }

    @Test
    void withoutRoomNothingIsKept() {
        hasRoom = false;
        buffer.stored(TOPIC, 0, 0, 1, 0, -1);
        buffer.committed(RangeEvent.RESET, "g", ClientIdentity.NONE, TOPIC, 0, 1, 5, 0);

        assertThat(drain()).isEmpty();
    }

    private List<RangeNote> drain() {
        List<RangeNote> notes = new ArrayList<>();
        buffer.drain((topicId, note) -> notes.add(note));
        return notes;
    }

    @Override
    public boolean isOn() {
        return true;
    }

    @Override
    public long wallMillis() {
        return 0;
    }

    @Override
    public boolean admitNote() {
        return hasRoom;
    }

    @Override
    public void enlist(NoteBuffer enlisted) {
        enlistments++;
    }

    @Override
    public void hurry(boolean createsTopic) {}
}
