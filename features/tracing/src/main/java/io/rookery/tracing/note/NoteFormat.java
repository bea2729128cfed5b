package io.rookery.tracing.note;

import static io.rookery.tracing.note.NoteNumbers.read;
import static io.rookery.tracing.note.NoteNumbers.readInt;
import static io.rookery.tracing.note.NoteNumbers.write;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.rookery.api.trace.ClientIdentity;
import io.rookery.api.trace.RangeEvent;
import io.rookery.protocol.Bytes;
import io.rookery.protocol.Principal;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.LongSupplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The values of {@code __rookery_trace}. docs/reference/stored-formats.md has the bytes. */
public final class NoteFormat {
    private static final int VERSION = 0;
    private static final int COUNT_CODE = 9;
    private static final int FULL_BYTES = 128 << 10;
    private static final List<CoverageNote.Kind> KINDS_BY_CODE =
            List.of(CoverageNote.Kind.RUNNING, CoverageNote.Kind.STOPPED, CoverageNote.Kind.AWAY);
    private static final Map<Integer, RangeEvent> EVENTS =
            Stream.of(RangeEvent.values()).collect(Collectors.toMap(RangeEvent::code, event -> event));

    /** The id is random, and tells a value that was written twice. */
    public record Value(long id, List<TraceNote> notes) {}

    private final ByteBuf bytes;
    private final long baseMillis;
    // A text is written once in a value, and then named by its place.
    private final Map<String, Integer> places = new HashMap<>();
    private final List<String> texts = new ArrayList<>();

    private NoteFormat(ByteBuf bytes, long baseMillis) {
        this.bytes = bytes;
        this.baseMillis = baseMillis;
    }

    /** As many values as keep each well below the size of a batch. */
    public static List<Bytes> writeNotes(List<TraceNote> notes, long nowMillis, LongSupplier ids) {
        List<Bytes> values = new ArrayList<>();
        for (Iterator<TraceNote> left = notes.iterator(); left.hasNext(); ) {
            ByteBuf output = Unpooled.buffer().writeByte(VERSION).writeLong(ids.getAsLong());
            write(output, nowMillis);
            var format = new NoteFormat(output, nowMillis);
            while (left.hasNext() && output.readableBytes() < FULL_BYTES) {
                format.writeNote(left.next());
            }
            values.add(Bytes.wrap(ByteBufUtil.getBytes(output)));
        }
        return values;
    }

    /** Empty if this release cannot read it. */
    public static Optional<Value> readNotes(Bytes value) {
        return readValue(value, input -> {
            long id = input.readLong();
            var format = new NoteFormat(input, read(input));
            List<TraceNote> notes = new ArrayList<>();
            while (input.isReadable()) {
                notes.add(format.readNote());
            }
            return new Value(id, notes);
        });
    }

    public static Bytes writeCoverage(List<CoverageNote> notes) {
        ByteBuf output = Unpooled.buffer().writeByte(VERSION);
        notes.forEach(note ->
                write(output, note.broker(), KINDS_BY_CODE.indexOf(note.kind()), note.fromMillis(), note.toMillis()));
        return Bytes.wrap(ByteBufUtil.getBytes(output));
    }

    /** What this release cannot read covers nothing. */
    public static List<CoverageNote> readCoverage(Bytes value) {
        return readValue(value, input -> {
                    List<CoverageNote> notes = new ArrayList<>();
                    while (input.isReadable()) {
                        notes.add(new CoverageNote(
                                readInt(input), KINDS_BY_CODE.get(readInt(input)), read(input), read(input)));
                    }
                    return notes;
                })
                .orElse(List.of());
    }

    private static <T> Optional<T> readValue(Bytes value, Function<ByteBuf, T> layout) {
        try {
            ByteBuf input = value.asBuffer();
            return input.readByte() == VERSION ? Optional.of(layout.apply(input)) : Optional.empty();
        } catch (IndexOutOfBoundsException | IllegalArgumentException unreadable) {
            return Optional.empty();
        }
    }

    private void writeNote(TraceNote note) {
        if (note instanceof RangeNote range) {
            write(bytes, range.event().code(), range.partition());
            writeText(range.group());
            writeText(range.client().clientId());
            writeText(range.client().principal().type());
            writeText(range.client().principal().name());
            writeText(range.client().host());
            writeSpans(range.spans(), 0);
            write(bytes, range.isExact() ? 1 : 0, baseMillis - range.firstMillis(), baseMillis - range.lastMillis());
            write(bytes, range.number(), range.leaderEpoch());
            writeText(range.detail());
        } else if (note instanceof CountNote count) {
            write(
                    bytes,
                    COUNT_CODE,
                    count.partition(),
                    count.span().from(),
                    count.span().size());
            write(bytes, baseMillis - count.millis(), baseMillis - count.previousMillis());
            write(bytes, count.leaderEpoch(), count.plainOffset());
            writeSpans(count.aborted(), count.span().from());
            writeSpans(count.empty(), count.span().from());
            CountNote.Expiries expiries = count.expiries();
            write(bytes, expiries.records(), expiries.firstMillis(), expiries.lastMillis());
        }
    }

    private TraceNote readNote() {
        int code = readInt(bytes);
        int partition = readInt(bytes);
        if (code == COUNT_CODE) {
            long from = read(bytes);
            return new CountNote(
                    partition,
                    new OffsetSpan(from, from + read(bytes)),
                    baseMillis - read(bytes),
                    baseMillis - read(bytes),
                    readInt(bytes),
                    read(bytes),
                    readSpans(from),
                    readSpans(from),
                    new CountNote.Expiries(read(bytes), read(bytes), read(bytes)));
        }
        RangeEvent event = EVENTS.get(code);
        if (event == null) {
            throw new IllegalArgumentException("No event has the code " + code);
        }
        var note = new RangeNote(
                event,
                partition,
                readText(),
                new ClientIdentity(readText(), new Principal(readText(), readText()), readText()),
                readSpans(0),
                read(bytes) == 1,
                baseMillis - read(bytes),
                baseMillis - read(bytes),
                read(bytes),
                readInt(bytes),
                readText());
        if (note.spans().isEmpty()) {
            throw new IllegalArgumentException("A note has no offsets");
        }
        return note;
    }

    private void writeSpans(List<OffsetSpan> spans, long base) {
        write(bytes, spans.size());
        long last = base;
        for (OffsetSpan span : spans) {
            write(bytes, span.from() - last, span.to() - span.from());
            last = span.to();
        }
    }

    private List<OffsetSpan> readSpans(long base) {
        List<OffsetSpan> spans = new ArrayList<>();
        long last = base;
        for (long left = read(bytes); left > 0; left--) {
            long from = last + read(bytes);
            last = from + read(bytes);
            spans.add(new OffsetSpan(from, last));
        }
        return List.copyOf(spans);
    }

    private void writeText(String text) {
        Integer place = places.putIfAbsent(text, places.size());
        if (place != null) {
            write(bytes, -1L - place);
        } else {
            byte[] encoded = text.getBytes(UTF_8);
            write(bytes, encoded.length);
            bytes.writeBytes(encoded);
        }
    }

    private String readText() {
        int length = readInt(bytes);
        if (length < 0) {
            return texts.get(-1 - length);
        }
        texts.add(bytes.readCharSequence(length, UTF_8).toString());
        return texts.get(texts.size() - 1);
    }
}
