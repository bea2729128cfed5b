package io.rookery.coordinator.progress;

import io.rookery.api.progress.ProgressStore;
import io.rookery.protocol.ApiException;
import io.rookery.protocol.Bytes;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.message.AccessProgressRequest;
import io.rookery.protocol.message.AccessProgressRequest.Call;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The net effect of some puts and deletes on a key's entries. No id is among both. */
final class ProgressEdit {
    static final String TOO_LARGE = "The progress in one partition may take at most %d bytes, with %d for each entry."
            .formatted(ProgressStore.MAX_KEY_BYTES, ProgressStore.ENTRY_OVERHEAD_BYTES);

    private static final int MAX_DELETES = ProgressStore.MAX_KEY_BYTES / ProgressStore.ENTRY_OVERHEAD_BYTES;

    private final Map<Long, Bytes> puts = new LinkedHashMap<>();
    private final Set<Long> deletes = new LinkedHashSet<>();

    static ProgressEdit of(Map<Long, Bytes> puts, Collection<Long> deletes) {
        var edit = new ProgressEdit();
        deletes.forEach(edit::delete);
        puts.forEach(edit::put);
        return edit;
    }

    static ProgressEdit of(Call call, Collection<Long> deletes) {
        ProgressEdit edit = of(Map.of(), deletes);
        call.puts().forEach(entry -> edit.put(entry.id(), entry.value()));
        return edit;
    }

    Map<Long, Bytes> puts() {
        return puts;
    }

    Set<Long> deletes() {
        return deletes;
    }

    void add(ProgressEdit later) {
        later.deletes.forEach(this::delete);
        later.puts.forEach(this::put);
    }

    long sizeInBytes() {
        return putBytes() + (long) deletes.size() * ProgressStore.ENTRY_OVERHEAD_BYTES;
    }

    /** Refuses what no key could take, since a request that is too large would end the connection that others share. */
    Call addTo(Call.Builder call) {
        if (putBytes() > ProgressStore.MAX_KEY_BYTES || deletes.size() > MAX_DELETES) {
            throw new ApiException(ErrorCode.MESSAGE_TOO_LARGE, TOO_LARGE);
        }
        List<AccessProgressRequest.Entry> entries = new ArrayList<>(puts.size());
        puts.forEach((id, value) -> entries.add(new AccessProgressRequest.Entry(id, value)));
        return call.puts(entries).deletes(List.copyOf(deletes)).build();
    }

    private long putBytes() {
        long bytes = 0;
        for (Bytes value : puts.values()) {
            bytes += ProgressSlots.sizeOf(value);
        }
        return bytes;
    }

    private void put(Long id, Bytes value) {
        deletes.remove(id);
        puts.put(id, value);
    }

    private void delete(Long id) {
        puts.remove(id);
        deletes.add(id);
    }
}
