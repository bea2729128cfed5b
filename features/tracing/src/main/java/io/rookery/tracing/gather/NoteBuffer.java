package io.rookery.tracing.gather;

import io.rookery.api.trace.ClientIdentity;
import io.rookery.api.trace.RangeEvent;
import io.rookery.api.trace.RangeObserver;
import io.rookery.protocol.Uuid;
import io.rookery.protocol.records.RecordBatch;
import io.rookery.tracing.note.RangeNote;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;

/**
 * The notes of one connection, coordinator's partition or queue in the present interval. As each producer has its own,
 * they coalesce however many producers interleave in a partition. Only the draining lane ever contends for the lock.
 */
final class NoteBuffer implements RangeObserver {
    // A client that jumps about, or commits back and forth, must not use up everybody's room for notes.
    private static final int MAX_NOTES_PER_SUBJECT = 64;
    private static final long IDLE_QUEUE_MILLIS = 60_000;

    private record Closed(Uuid topicId, RangeNote note) {}

    private final NoteSink sink;
    private final ClientIdentity owner;
    private final NoteSubject probe = new NoteSubject();
    private Map<NoteSubject, OpenNote> open = new LinkedHashMap<>();
    private List<Closed> closed = new ArrayList<>();
    private boolean isEnlisted;
    private boolean hasStored;
    private long acquiredMillis = -IDLE_QUEUE_MILLIS;

    NoteBuffer(NoteSink sink, ClientIdentity owner) {
        this.sink = sink;
        this.owner = owner;
    }

    @Override
    public void stored(Uuid topicId, int partition, long from, long to, int leaderEpoch, long producerId) {
        if (!sink.isOn()) {
            return;
        }
        long now = sink.wallMillis();
        synchronized (this) {
            probe.set(RangeEvent.STORED, topicId, partition, "");
            OpenNote note = find();
            boolean isSame = note.leaderEpoch == leaderEpoch && note.number == producerId;
            if (note.isEmpty() || (!isSame && note.begun < MAX_NOTES_PER_SUBJECT)) {
                begin(note, RangeEvent.STORED, owner, from, to, now);
                note.number = producerId;
                note.leaderEpoch = leaderEpoch;
            } else if (isSame && producerId == RecordBatch.NO_PRODUCER_ID) {
                note.add(from, to, now);
            } else {
                // A batch names its producer, so the outer bounds are enough to find who wrote it.
                note.widen(from, to, now);
                note.number = isSame ? producerId : RecordBatch.NO_PRODUCER_ID;
            }
            if (!hasStored) {
                hasStored = true;
                sink.hurry(false);
            }
        }
    }

    @Override
    public void fetched(Uuid topicId, int partition, long from, long to) {
        if (!sink.isOn()) {
            return;
        }
        long now = sink.wallMillis();
        synchronized (this) {
            probe.set(RangeEvent.FETCHED, topicId, partition, "");
            OpenNote note = find();
            if (note.isEmpty() || (from != note.position && note.begun < MAX_NOTES_PER_SUBJECT)) {
                begin(note, RangeEvent.FETCHED, owner, from, to, now);
                note.number = note.position;
            } else {
                note.widen(from, to, now);
            }
            // Only this note tells where a new group began.
            if (note.position < 0) {
                sink.hurry(false);
            }
            note.position = to;
        }
    }

    @Override
    public void refused(Uuid topicId, int partition, long offset, long logStartOffset) {
        if (!sink.isOn()) {
            return;
        }
        long now = sink.wallMillis();
        synchronized (this) {
            probe.set(RangeEvent.FETCH_REFUSED, topicId, partition, "");
            OpenNote note = find();
            if (note.isEmpty()) {
                begin(note, RangeEvent.FETCH_REFUSED, owner, offset, logStartOffset, now);
            } else {
                note.add(offset, logStartOffset, now);
            }
        }
    }

    @Override
    public void committed(
            RangeEvent cause,
            String group,
            ClientIdentity client,
            Uuid topicId,
            int partition,
            long from,
            long to,
            long commitMillis) {
        if (from == to || !sink.isOn()) {
            return;
        }
        // Later commits show how far a group has come, but not that it began, went back or was moved.
        boolean isOrdinary = from >= 0 && to > from && cause != RangeEvent.RESET;
        synchronized (this) {
            // All causes share a subject, which keeps them in order.
            probe.set(RangeEvent.MEMBER_COMMIT, topicId, partition, group);
            OpenNote note = find();
            if (isOrdinary
                    && !note.isEmpty()
                    && note.event == cause
                    && note.to() == from
                    && note.client.equals(client)) {
                note.widen(from, to, commitMillis);
                return;
            }
            begin(note, cause, client, from, to, commitMillis);
            if (!isOrdinary) {
                close(note);
                sink.hurry(true);
            }
        }
    }

    @Override
    public void queued(
            RangeEvent event,
            String group,
            Uuid topicId,
            int partition,
            long from,
            long to,
            int deliveries,
            String detail) {
        if (!sink.isOn()) {
            return;
        }
        long now = sink.wallMillis();
        synchronized (this) {
            probe.set(event, topicId, partition, group);
            probe.deliveries = deliveries;
            probe.detail = detail;
            OpenNote note = find();
            // Workers that take records in turn would make a span of each. Every other event must stay exact.
            boolean mayBlur = event == RangeEvent.ACQUIRED && deliveries == 1;
            if (note.isEmpty() || (note.isFull() && !mayBlur)) {
                begin(note, event, owner, from, to, now);
                note.number = deliveries;
            } else {
                note.add(from, to, now);
            }
            if (event == RangeEvent.QUEUE_RESET || event == RangeEvent.REMOVED_UNFINISHED) {
                sink.hurry(true);
            } else if (event == RangeEvent.ACQUIRED) {
                // The stored state tells how far a queue has come, but only this note where it began.
                if (now - acquiredMillis >= IDLE_QUEUE_MILLIS) {
                    sink.hurry(true);
                }
                acquiredMillis = now;
            }
        }
    }

    /** Hands over every note, with its topic's id. */
    void drain(BiConsumer<Uuid, RangeNote> target) {
        List<Closed> drained;
        synchronized (this) {
            Map<NoteSubject, OpenNote> kept = new LinkedHashMap<>();
            for (OpenNote note : open.values()) {
                close(note);
                note.begun = 0;
                if (note.position >= 0) {
                    kept.put(note.subject, note);
                }
            }
            open = kept;
            drained = closed;
            closed = new ArrayList<>();
            isEnlisted = false;
        }
        drained.forEach(each -> target.accept(each.topicId(), each.note()));
    }

    private OpenNote find() {
        OpenNote note = open.get(probe);
        return note == null ? new OpenNote(probe.copy()) : note;
    }

    private void begin(OpenNote note, RangeEvent event, ClientIdentity client, long from, long to, long millis) {
        close(note);
        if (!sink.admitNote()) {
            return;
        }
        open.put(note.subject, note);
        note.event = event;
        note.client = client;
        note.begin(from, to, millis);
        if (!isEnlisted) {
            isEnlisted = true;
            sink.enlist(this);
        }
    }

    private void close(OpenNote note) {
        if (!note.isEmpty()) {
            closed.add(new Closed(note.subject.topicId, note.close()));
        }
    }
}
